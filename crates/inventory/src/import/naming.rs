//! Valid names for entries, which never take the place of another machine.

use std::collections::{HashMap, HashSet};

use super::harvest::{Entry, Hop};
use crate::inventory::Inventory;
use crate::pattern::{self, Target};
use crate::resolve::Resolver;
use crate::{Host, Origin, Purpose, names};

/// Leaves room for a prefix and a number.
const LENGTH_LIMIT: usize = 100;

/// `text` as a name, with a dash for each run of what a name cannot hold. It may be empty.
pub(super) fn clean(text: &str) -> String {
    let is_refused = |c: char| names::is_refused(c) || ":/".contains(c);
    let words = text.split(is_refused).map(|word| word.trim_matches('-'));
    let name = match text.contains(is_refused) {
        true => Vec::from_iter(words.filter(|word| !word.is_empty())).join("-"),
        false => text.into(),
    };
    let name = name.trim_start_matches(['-', '~', '#']);
    name[..name.floor_char_boundary(LENGTH_LIMIT)].into()
}

/// The name that an entry gets unless it clashes.
pub(super) fn wanted(entry: &Entry) -> String {
    let name = entry.name.trim();
    if names::is_ipv6(name) {
        return name.into();
    }
    let names = [name, entry.settings.text("address").unwrap_or_default(), "host"];
    names.into_iter().map(clean).find(|name| !name.is_empty()).unwrap_or_default()
}

/// `name`, `name-2`, `name-3` and so on.
pub(super) fn numbered(name: &str) -> impl Iterator<Item = String> + use<> {
    let name = name.to_owned();
    (1_u64..).map(move |n| if n == 1 { name.clone() } else { format!("{name}-{n}") })
}

pub(super) enum Named {
    Free(String),
    /// ssh_config has this machine under the name, and the entry adds to it.
    Adds(String, Origin),
    /// The config has this machine under the name already.
    Present(String, Origin),
}

pub(super) struct Namer<'a> {
    inventory: &'a Inventory<'a>,
    /// The names of this import, and those of earlier ones that the user has removed.
    taken: HashSet<String>,
    /// The name that each entry wants, by its id.
    wanted: HashMap<String, String>,
    /// How many entries want each name.
    demand: HashMap<String, usize>,
    /// Names that the user's routes dial although they are not in the inventory.
    hops: HashSet<String>,
    /// The next number to try after each name, so that many of one name take linear time.
    numbers: HashMap<String, u64>,
}

impl<'a> Namer<'a> {
    pub(super) fn new<'e>(
        inventory: &'a Inventory,
        entries: impl Iterator<Item = &'e Entry>,
        taken: HashSet<String>,
    ) -> Self {
        let wanted = HashMap::from_iter(entries.map(|entry| (entry.id.clone(), wanted(entry))));
        let mut demand = HashMap::new();
        wanted.values().for_each(|name| *demand.entry(name.clone()).or_default() += 1);
        let mut resolver = Resolver::new(inventory, Purpose::List);
        let others = inventory.names().iter().filter(|&name| !taken.contains(name));
        let routes = others.filter_map(|name| resolver.resolve(&Target::named(name)).ok());
        let hops = routes.flat_map(|host| host.jump).flat_map(|hop| {
            Vec::from_iter(hop.split('|').flat_map(pattern::parse_hop).map(|hop| hop.name))
        });
        let hops = hops.collect();
        Self { inventory, taken, wanted, demand, hops, numbers: HashMap::new() }
    }

    /// `host` is the entry, resolved alone. Also gives what its own name clashed with.
    pub(super) fn name(&mut self, entry: &Entry, host: &Host) -> (Named, Option<String>) {
        let own = wanted(entry);
        let is_shared = self.demand.get(&own).is_some_and(|&count| count > 1);
        let plain = clean(&own);
        let prefixed = (1..=entry.group.len()).map(|depth| {
            clean(&format!("{} {plain}", entry.group[entry.group.len() - depth..].join(" ")))
        });
        let first = (!is_shared || entry.group.is_empty()).then(|| own.clone());
        let mut names = Vec::from_iter(first.into_iter().chain(prefixed)).into_iter();
        let clash = match self.inventory.definition(&own) {
            _ if is_shared => "another entry has that name".into(),
            Some(origin) => format!("{origin} has that name for another machine"),
            None if self.hops.contains(&own) => "one of your routes dials that name".into(),
            None => "an earlier entry had that name".into(),
        };
        loop {
            let name = names.next().unwrap_or_else(|| {
                let number = self.numbers.entry(plain.clone()).or_insert(1);
                *number += 1;
                format!("{plain}-{number}")
            });
            let is_own = name == own;
            if !self.taken.contains(&name)
                && (is_own || !self.demand.contains_key(&name))
                && let Some(named) = self.try_name(&name, entry, host)
            {
                self.taken.insert(name);
                return (named, (!is_own).then_some(clash));
            }
        }
    }

    fn try_name(&self, name: &str, entry: &Entry, host: &Host) -> Option<Named> {
        let dials_name = entry.settings.get("address").is_none() && name == host.name;
        let Some(origin) = self.inventory.definition(name).cloned() else {
            let is_harmless = !self.hops.contains(name) || host.address == name;
            return is_harmless.then(|| Named::Free(name.into()));
        };
        let known =
            Resolver::new(self.inventory, Purpose::List).resolve(&Target::named(name)).ok()?;
        let is_same = dials_name && entry.jump.is_empty() || self.is_same(entry, host, &known);
        match (is_same && known.protocol == host.protocol, self.inventory.has_table(name)) {
            (true, true) => Some(Named::Present(name.into(), origin)),
            (true, false) => Some(Named::Adds(name.into(), origin)),
            (false, _) => None,
        }
    }

    /// The same private address behind another route is another machine.
    fn is_same(&self, entry: &Entry, host: &Host, known: &Host) -> bool {
        let is_unset = |key| entry.settings.get(key).is_none();
        let is_hop = |(hop, known): (&Hop, &String)| match hop {
            Hop::Entry(id) => self.wanted.get(id) == Some(known),
            Hop::Named(name) => name == known,
        };
        host.address == known.address
            && (host.port == known.port || is_unset("port") && host.port == 22)
            && (host.user == known.user || is_unset("user"))
            && host.proxy.as_ref().map(|it| (&it.address, it.port))
                == known.proxy.as_ref().map(|it| (&it.address, it.port))
            && entry.jump.len() == known.jump.len()
            && entry.jump.iter().zip(&known.jump).all(is_hop)
    }
}
