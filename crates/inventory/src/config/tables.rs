//! The host, group and default tables of all files, and which of them apply to a name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::live::{LiveHost, LiveHosts};
use super::node::Node;
use super::settings::group_name;
use super::{EntrySetting, SecretSetting, Settings};
use crate::range::{self, HOST_LIMIT};
use crate::{Error, Located, Origin, names, nearest};

/// Each guess compares against every group, so there cannot be one for each host.
const GUESS_LIMIT: usize = 100;

/// Every list of settings here is in order of precedence.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    defaults: Vec<Settings>,
    groups: BTreeMap<String, Vec<Settings>>,
    hosts: Vec<HostTable>,
    /// Indices into `hosts`, the table with the fewest names first.
    by_name: HashMap<String, Vec<usize>>,
    /// The names of all tables together.
    spelt: usize,
    /// Unset until hosts are selected. They rank below a host's own tables.
    pub(crate) live: OnceLock<Arc<LiveHosts>>,
}

#[derive(Clone)]
struct HostTable {
    settings: Settings,
    origin: Origin,
    size: usize,
}

/// A group and then its parents: `prod/eu`, `prod`.
pub(crate) fn lineage(group: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(group), |group| Some(group.rsplit_once('/')?.0))
}

impl Tables {
    pub(super) fn read_defaults(&mut self, node: Node) -> Result<(), Error> {
        self.defaults.insert(0, Settings::read(node)?);
        Ok(())
    }

    pub(super) fn read_groups(&mut self, node: Node) -> Result<(), Error> {
        for entry in node.entries()? {
            let settings = Settings::read(entry)?;
            if let Some(group) = &settings.group {
                return Err(group.error(
                    "a group's parent is part of its name; write [groups.\"parent/child\"]",
                ));
            }
            self.groups.entry(group_name(entry, entry.key)?).or_default().insert(0, settings);
        }
        Ok(())
    }

    pub(super) fn read_hosts(&mut self, node: Node) -> Result<(), Error> {
        for entry in node.entries()? {
            let names = self.spell(entry.key).map_err(|message| entry.error(message))?;
            let (index, size) = (self.hosts.len(), names.len());
            let settings = Settings::read(entry)?;
            self.hosts.push(HostTable { settings, origin: entry.origin(), size });
            for name in names {
                let tables = self.by_name.entry(name.clone()).or_default();
                match tables.binary_search_by_key(&size, |&table| self.hosts[table].size) {
                    Err(place) => tables.insert(place, index),
                    // Neither is the exception to the other, so merging could mix two machines.
                    Ok(place) => {
                        let first = &self.hosts[tables[place]].origin;
                        return Err(entry.error(format!(
                            "the host {name:?} is already defined at {first}; rename or remove one"
                        )));
                    }
                }
            }
        }
        Ok(())
    }

    fn spell(&mut self, key: &str) -> Result<BTreeSet<String>, String> {
        if key.contains(['*', '?']) {
            return Err(format!(
                "{key:?} is a glob, which defines no host; use a range such as \"web[1-3]\", or a group"
            ));
        }
        let mut all = BTreeSet::new();
        for item in range::split_list(key) {
            let names = range::expand(item, HOST_LIMIT - self.spelt)?;
            names.iter().try_for_each(|name| names::check_host(name))?;
            self.spelt += names.len();
            all.extend(names);
        }
        Ok(all)
    }

    /// A group needs no table, but a typo in its name would silently lose its route or user.
    pub(super) fn misspelt_groups(&self) -> Vec<String> {
        let known: BTreeSet<_> = self.groups.keys().flat_map(|group| lineage(group)).collect();
        let used = || self.all().filter_map(|settings| settings.group.as_deref());
        let inhabited: BTreeSet<_> = used().flat_map(|group| lineage(&group.value)).collect();
        let mut seen = BTreeSet::new();
        let unknown = used().filter(|it| !known.contains(&*it.value) && seen.insert(&it.value));
        let guess = |Located { value, origin }: &Located<String>| {
            // A subgroup without a table is not a typo of its own parent.
            let others = known.iter().copied().filter(|&it| !lineage(value).any(|own| own == it));
            let near = nearest(value, others)?;
            let is_slip = strsim::osa_distance(value, near) == 1 || !inhabited.contains(near);
            is_slip.then(|| {
                format!("{origin}: the group {value:?} has no table; did you mean {near:?}?")
            })
        };
        unknown.take(GUESS_LIMIT).filter_map(guess).collect()
    }

    fn all(&self) -> impl Iterator<Item = &Settings> {
        let hosts = self.hosts.iter().map(|table| &table.settings);
        self.defaults.iter().chain(self.groups.values().flatten()).chain(hosts)
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &Located<SecretSetting>> {
        self.all().flat_map(Settings::secrets)
    }

    pub(super) fn stored_keys(&self) -> impl Iterator<Item = &EntrySetting> {
        self.all().flat_map(|it| &it.identity).flat_map(|identity| &identity.value.stored)
    }

    pub(super) fn passwords_in_urls(&self) -> impl Iterator<Item = &Origin> {
        let proxies = self.all().filter_map(|settings| settings.proxy.as_ref());
        proxies.filter_map(|it| it.value.as_ref()?.password.as_ref().map(|_| &it.origin))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let live = self.live.get().into_iter().flat_map(|it| it.hosts.keys());
        self.by_name.keys().chain(live.filter(|it| !self.has_own(it))).map(String::as_str)
    }

    /// Whether the user's files have a table for `name`.
    pub(crate) fn has_own(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(crate) fn live_host(&self, name: &str) -> Option<&LiveHost> {
        self.live.get()?.hosts.get(name)
    }

    /// The header of the table that is nearest to `name`, or else that of its source.
    pub(crate) fn definition(&self, name: &str) -> Option<&Origin> {
        let own = self.by_name.get(name).and_then(|tables| tables.first());
        own.map(|&table| &self.hosts[table].origin).or_else(|| Some(&self.live_host(name)?.origin))
    }

    pub(crate) fn of_host(&self, name: &str) -> impl Iterator<Item = &Settings> + use<'_> {
        let own = self.by_name.get(name).into_iter().flatten();
        own.map(|&table| &self.hosts[table].settings)
            .chain(self.live_host(name).map(|it| &it.settings))
    }

    pub(crate) fn of_group<'a>(&'a self, group: &'a str) -> impl Iterator<Item = &'a Settings> {
        lineage(group).filter_map(|group| self.groups.get(group)).flatten()
    }

    pub(crate) fn defaults(&self) -> &[Settings] {
        &self.defaults
    }
}
