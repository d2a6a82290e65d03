//! The connections of each shape of file, with their groups.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::record::Record;
use crate::import::harvest::{Entry, Harvest, Note};

const DEPTH_LIMIT: usize = 100;
const PARTIAL: &str = "__PAC__EXPORTED__";
/// Keys of nodes that Ásbrú makes for itself start with these.
const INTERNAL: [&str; 4] = ["__PAC_", "HASH", "_tmp_", "pacshell_PID"];

pub(super) struct Tree<'a> {
    pub(super) defaults: Record<'a>,
    nodes: Record<'a>,
    is_partial: bool,
}

impl<'a> Tree<'a> {
    pub(super) fn of(root: Record<'a>) -> Option<Self> {
        let vendor = root.child("__PAC__EXPORTED__PARTIAL_CONF");
        let root = if vendor.is_map() { vendor } else { root };
        let (defaults, nodes) = (root.child("defaults"), root.child("environments"));
        if nodes.is_map() || defaults.is_map() {
            return Some(Self { defaults, nodes, is_partial: false });
        }
        root.child(PARTIAL).is_map().then_some(Self { defaults, nodes: root, is_partial: true })
    }

    /// In an order and with ids that do not depend on UUIDs, which each partial export makes anew.
    pub(super) fn connections(&self, harvest: &mut Harvest) -> Vec<(Entry, Record<'a>)> {
        let is_own = |(key, _): &(&str, _)| !INTERNAL.iter().any(|it| key.starts_with(it));
        let nodes = || self.nodes.children().filter(is_own);
        let groups = HashMap::from_iter(nodes().filter(|(_, node)| node.flag("_is_group")));
        let mut found = Vec::new();
        for (key, node) in nodes() {
            if groups.contains_key(key) {
                let description = node.text("description").trim();
                if !description.is_empty() && !description.starts_with("Connection group '") {
                    note_once(harvest, "the descriptions of groups");
                }
            } else if is_connection(node) {
                found.push((self.entry(node, &groups), node));
            } else {
                // The converters write `environments > group > connection`.
                let count = found.len();
                let members = node.children().filter(|(_, it)| is_connection(*it));
                found.extend(members.map(|(name, it)| (Entry::new(vec![key.into()], name), it)));
                if found.len() == count && node.children().all(|(key, _)| key != "children") {
                    harvest.refuse(format!("line {}", node.line()), "it is no connection or group");
                }
            }
        }
        if self.is_partial {
            harvest.notes.push(Note::Lost(
                "a partial export has no clusters, global variables or global route; if you use \
                 a global jump host or proxy, these hosts lack it, so import asbru.yml instead"
                    .into(),
            ));
        }
        tell_twins_apart(&mut found);
        found.sort_by(|(a, _), (b, _)| (&a.group, &a.id).cmp(&(&b.group, &b.id)));
        found
    }

    fn entry(&self, node: Record, groups: &HashMap<&str, Record>) -> Entry {
        let parent = |node: &Record| groups.get(node.text("parent")).copied();
        let parents = std::iter::successors(parent(&node), parent).take(DEPTH_LIMIT + 1);
        let mut path = Vec::from_iter(parents.map(|it| String::from(self.name(it))));
        path.reverse();
        if path.len() <= DEPTH_LIMIT {
            return Entry::new(path, self.name(node));
        }
        let mut entry = Entry::new(Vec::new(), self.name(node));
        entry.lost(format!("its groups, which loop or pass the limit of {DEPTH_LIMIT} levels"));
        entry
    }

    fn name<'n>(&self, node: Record<'n>) -> &'n str {
        let name = node.text("name");
        name.strip_suffix(" - copy").filter(|_| self.is_partial).unwrap_or(name)
    }
}

fn is_connection(node: Record) -> bool {
    ["name", "ip", "method"].iter().any(|key| node.get(key).is_some())
}

fn note_once(harvest: &mut Harvest, text: &str) {
    let note = Note::Lost(text.into());
    if !harvest.notes.contains(&note) {
        harvest.notes.push(note);
    }
}

/// By where they lead, so that two of one name never swap machines in a later import.
fn tell_twins_apart(found: &mut [(Entry, Record)]) {
    let mut counts = HashMap::<String, usize>::new();
    found.iter().for_each(|(entry, _)| *counts.entry(entry.id.clone()).or_default() += 1);
    for (entry, node) in found.iter_mut().filter(|(entry, _)| counts[&entry.id] > 1) {
        let keys = ["method", "ip", "port", "user", "passphrase user", "jump ip", "proxy ip"];
        // The `ip` of a generic command may hold a password.
        let digest = Sha256::digest(keys.map(|key| node.text(key)).join("\n"));
        entry.id += &format!(" {}", data_encoding::HEXLOWER.encode(&digest[..4]));
    }
}
