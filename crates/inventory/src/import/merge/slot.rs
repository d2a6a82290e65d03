//! Each entry's place in the inventory: its name, its route, and whether it is written.

use std::collections::{HashMap, HashSet};

use super::file::{File, Standing};
use crate::import::harvest::{Entry, Hop};
use crate::import::ledger::Ledger;
use crate::import::naming::{self, Named, Namer};
use crate::import::table::{Table, Value};
use crate::import::vet::Vet;
use crate::inventory::Inventory;
use crate::{Host, Protocol, pattern};

/// The order in which keys are written. Others follow as the reader set them.
const FIRST_KEYS: [&str; 6] = ["protocol", "address", "port", "user", "group", "tags"];
const UNCLEAR: &str = "several entries have the name of its jump host; rename one";

pub(in crate::import) struct Slot {
    pub(in crate::import) entry: Entry,
    pub(in crate::import) name: String,
    pub(super) group: Vec<String>,
    pub(super) fate: Fate,
    tags: Vec<String>,
    jump: Vec<String>,
}

pub(in crate::import) enum Fate {
    /// Unless the entry is refused.
    Written,
    /// The user's version stands, and `is_defined` unless that is to have none.
    Kept { why: String, is_defined: bool },
}

pub(super) fn assign(
    mut entries: Vec<Entry>,
    vet: &Vet,
    inventory: &Inventory,
    file: &File,
    ledger: &Ledger,
    force: bool,
) -> Vec<Slot> {
    let mut repeats = HashMap::<String, usize>::new();
    let hosts = Vec::from_iter(entries.iter_mut().map(|entry| {
        let count = repeats.entry(entry.id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            entry.id += &format!("\n{count}");
        }
        let name = naming::wanted(entry);
        pin_address(entry, &name);
        vet.entry(entry, &name)
    }));
    let taken = ledger.hosts.values().map(|it| it.name.clone()).collect();
    let mut namer = Namer::new(inventory, entries.iter().filter(|it| it.refusal.is_none()), taken);
    let place = |(mut entry, host): (Entry, Option<Host>)| {
        // With two of one id, a route through it could lead to either.
        let is_unclear = |hop: &Hop| matches!(hop, Hop::Entry(id) if repeats.get(id) > Some(&1));
        if entry.jump.iter().any(is_unclear) {
            entry.refuse(UNCLEAR);
        }
        let (name, fate) = match (ledger.hosts.get(&entry.id), host) {
            (Some(written), _) => {
                let standing = file.standing("hosts", written);
                let is_defined = inventory.definition(&written.name).is_some();
                let fate = match standing.objection() {
                    _ if standing == Standing::Gone && inventory.has_table(&written.name) => {
                        Fate::Kept { why: "another file has it now".into(), is_defined }
                    }
                    Some(why) if !force => Fate::Kept { why: why.into(), is_defined },
                    _ => Fate::Written,
                };
                (written.name.clone(), fate)
            }
            (None, Some(host)) => christen(&mut namer, &mut entry, &host),
            (None, None) => (naming::wanted(&entry), Fate::Written),
        };
        pin_address(&mut entry, &name);
        Slot::new(entry, name, fate)
    };
    entries.into_iter().zip(hosts).map(place).collect()
}

/// An entry with no address dials its name, which must not change with what it is called here.
pub(in crate::import) fn pin_address(entry: &mut Entry, name: &str) {
    let protocol = entry.settings.text("protocol");
    let is_dialled =
        ![Protocol::Local, Protocol::Command].iter().any(|it| protocol == Some(it.name()));
    if is_dialled && name != entry.name.trim() && entry.settings.get("address").is_none() {
        entry.settings.set("address", Value::literal(entry.name.trim()));
    }
}

fn christen(namer: &mut Namer, entry: &mut Entry, host: &Host) -> (String, Fate) {
    let (named, clash) = namer.name(entry, host);
    let name = match named {
        Named::Present(name, origin) => {
            let file = origin.path().unwrap_or("".as_ref()).display();
            let why = format!("{file} has a host of this name already");
            return (name, Fate::Kept { why, is_defined: true });
        }
        Named::Adds(name, origin) => {
            let file = origin.path().unwrap_or("".as_ref()).display();
            entry.changed(format!("{file} has a Host of this name, whose settings apply too"));
            name
        }
        Named::Free(name) => name,
    };
    match clash {
        Some(clash) => entry.changed(format!("was {:?}, but {clash}", entry.name)),
        None if name != entry.name.trim() => {
            entry.changed("blanks and special characters in the name became dashes");
        }
        None => {}
    }
    (name, Fate::Written)
}

/// Turns hops into names. A host whose jump host will not be there is refused, and so on down.
pub(in crate::import) fn settle_routes(slots: &mut [Slot]) {
    let ids = HashMap::<_, _>::from_iter(
        slots.iter().enumerate().map(|(n, it)| (it.entry.id.clone(), n)),
    );
    let mut names = HashMap::<_, Vec<_>>::new();
    for (at, slot) in slots.iter().enumerate() {
        names.entry(slot.entry.name.clone()).or_default().push(at);
    }
    let mut behind = vec![Vec::new(); slots.len()];
    for at in 0..slots.len() {
        let mut jump = Vec::new();
        for hop in slots[at].entry.jump.clone() {
            let (place, name) = match hop {
                Hop::Entry(id) => match ids.get(&id) {
                    Some(&place) => (Some(place), slots[place].name.clone()),
                    None => {
                        slots[at]
                            .entry
                            .refuse(format!("its jump host {id:?} is not in the source"));
                        continue;
                    }
                },
                // The name of an entry means that entry, whatever it is called here.
                Hop::Named(text) => match pattern::parse_hop(&text) {
                    Ok(mut hop) if names.contains_key(&hop.name) => {
                        let &[place] = &names[&hop.name][..] else {
                            slots[at].entry.refuse(UNCLEAR);
                            continue;
                        };
                        hop.name.clone_from(&slots[place].name);
                        (Some(place), hop.to_string())
                    }
                    _ => (None, text),
                },
            };
            place.into_iter().for_each(|place| behind[place].push(at));
            jump.push(name);
        }
        slots[at].jump = jump;
    }
    let mut missing = Vec::from_iter((0..slots.len()).filter(|&at| slots[at].is_missing()));
    while let Some(hop) = missing.pop() {
        let why = format!("its jump host {} is not imported", slots[hop].name);
        for &at in &behind[hop] {
            if slots[at].is_written() {
                slots[at].entry.refuse(&why);
                missing.push(at);
            }
        }
    }
}

impl Slot {
    pub(in crate::import) fn new(mut entry: Entry, name: String, fate: Fate) -> Self {
        let clean = |labels: &[String]| {
            Vec::from_iter(
                labels.iter().map(|it| naming::clean(it.trim())).filter(|it| !it.is_empty()),
            )
        };
        let (group, mut tags) = (clean(&entry.group), clean(&entry.tags));
        let labels = entry.group.iter().chain(&entry.tags).map(|label| label.trim());
        if labels.filter(|it| !it.is_empty()).ne(group.iter().chain(&tags).map(String::as_str)) {
            entry.changed("blanks and special characters in a group or tag became dashes");
        }
        let mut seen = HashSet::new();
        tags.retain(|tag| seen.insert(tag.clone()));
        if group.iter().map(|part| part.len() + 1).sum::<usize>() > crate::names::LENGTH_LIMIT {
            entry.lost("its group, whose path is too long");
            return Self { entry, name, group: Vec::new(), fate, tags, jump: Vec::new() };
        }
        Self { entry, name, group, fate, tags, jump: Vec::new() }
    }

    pub(super) fn is_written(&self) -> bool {
        matches!(self.fate, Fate::Written) && self.entry.refusal.is_none()
    }

    fn is_missing(&self) -> bool {
        match self.fate {
            Fate::Written => self.entry.refusal.is_some(),
            Fate::Kept { is_defined, .. } => !is_defined,
        }
    }

    /// How the user finds it in the source.
    pub(in crate::import) fn subject(&self) -> String {
        let Entry { name, place, .. } = &self.entry;
        match place {
            Some(place) if name.is_empty() => place.clone(),
            Some(place) => format!("{name} ({place})"),
            None if name.is_empty() => self.name.clone(),
            None => name.clone(),
        }
    }

    pub(in crate::import) fn table(&self) -> Table {
        let mut table = self.entry.settings.clone();
        if !self.group.is_empty() {
            table.set("group", self.group.join("/"));
        }
        for (key, list) in [("tags", &self.tags), ("jump", &self.jump)] {
            if !list.is_empty() {
                table.set(key, list.clone());
            }
        }
        let rank = |key: &str| FIRST_KEYS.iter().position(|it| *it == key);
        table.0.sort_by_key(|(key, _)| {
            rank(key).unwrap_or(FIRST_KEYS.len() + usize::from(key != "jump"))
        });
        table
    }
}
