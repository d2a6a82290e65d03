//! The hosts and groups of an inventory, as its files declare them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use super::data::Data;
use crate::Origin;
use crate::import::harvest::Harvest;
use crate::range::HOST_LIMIT;

pub(super) const ALL: usize = 0;
pub(super) const UNGROUPED: usize = 1;
/// On memberships, variables and references, counted for each host.
const WORK_LIMIT: usize = 5_000_000;

/// The variables that one place gives a host or a group.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) vars: BTreeMap<Rc<str>, Rc<Data>>,
    /// Why a part is missing, which may be an address or a route.
    pub(super) fault: Option<String>,
    /// Files that only Ansible's vault password opens.
    pub(super) encrypted: Vec<String>,
}

/// From the inventory itself, from `*_vars` beside it, and from those of the project.
pub(super) type Layers = [Layer; 3];

#[derive(Default)]
pub(super) struct Group {
    pub(super) name: String,
    pub(super) parents: BTreeSet<usize>,
    pub(super) layers: Layers,
    pub(super) is_defined: bool,
    /// Where INI names it in a way that does not define it.
    pub(super) mention: Option<Origin>,
}

#[derive(Default)]
pub(super) struct Host {
    pub(super) name: String,
    pub(super) groups: BTreeSet<usize>,
    pub(super) layers: Layers,
}

#[derive(Default)]
pub(super) struct Model {
    pub(super) groups: Vec<Group>,
    pub(super) hosts: Vec<Host>,
    /// What all else overrides: ansible.cfg, and the folders as variables.
    pub(super) base: Layer,
    /// Where Ansible is likely to be run, the likeliest first.
    pub(super) folders: Vec<PathBuf>,
    /// Notes, and the lines that name no host.
    pub(super) harvest: Harvest,
    group_places: HashMap<String, usize>,
    host_places: HashMap<String, usize>,
    work: Cell<usize>,
}

impl Layer {
    pub(super) fn set(&mut self, name: &str, value: Data) {
        self.vars.insert(name.into(), value.into());
    }
}

impl Model {
    pub(super) fn new() -> Self {
        let mut model = Self::default();
        _ = ["all", "ungrouped"].map(|name| model.define_group(name));
        model
    }

    pub(super) fn group(&mut self, name: &str) -> usize {
        *self.group_places.entry(name.into()).or_insert_with(|| {
            self.groups.push(Group { name: name.into(), ..Group::default() });
            self.groups.len() - 1
        })
    }

    pub(super) fn define_group(&mut self, name: &str) -> usize {
        let group = self.group(name);
        self.groups[group].is_defined = true;
        group
    }

    pub(super) fn find_host(&self, name: &str) -> Option<usize> {
        self.host_places.get(name).copied()
    }

    /// As in Ansible, only the first mention of a host can give it a port after a colon.
    pub(super) fn add_hosts(
        &mut self,
        (names, port): (Vec<String>, Option<i64>),
        group: usize,
        layer: &Layer,
    ) -> Result<(), String> {
        self.spend(names.len() * (1 + layer.vars.len()))?;
        for name in names {
            let place = *self.host_places.entry(name).or_insert_with_key(|name| {
                let mut host = Host { name: name.clone(), ..Host::default() };
                port.into_iter()
                    .for_each(|it| host.layers[0].set("ansible_port", Data::Number(it)));
                self.hosts.push(host);
                self.hosts.len() - 1
            });
            let Host { groups, layers: [own, ..], .. } = &mut self.hosts[place];
            groups.insert(group);
            own.vars.extend(layer.vars.iter().map(|(name, it)| (name.clone(), it.clone())));
            own.fault = own.fault.take().or_else(|| layer.fault.clone());
        }
        if self.hosts.len() > HOST_LIMIT {
            return Err(format!("it has over {HOST_LIMIT} hosts, which is the limit"));
        }
        Ok(())
    }

    /// Ranges, groups and references multiply, so that a small file could ask for endless work.
    pub(super) fn spend(&self, work: usize) -> Result<(), String> {
        self.work.set(self.work.get() + work);
        if self.work.get() > WORK_LIMIT {
            return Err("its hosts have over 5,000,000 groups, variables and references in all, \
                        which is the limit; import it in parts"
                .into());
        }
        Ok(())
    }
}
