//! The tray's menu, as plain data.

use std::collections::BTreeMap;

use sessmux_inventory::{Entry, natural_order};

/// A longer menu is divided, since it would not fit a screen.
const LONGEST: usize = 30;
/// Beyond this many hosts, the panel is not sent them: it builds every item at once.
const MOST_HOSTS: usize = 10_000;
/// Deeper groups are listed by their paths, as D-Bus limits the nesting of a message.
const DEEPEST: usize = 5;
/// The manager asks before it opens more, and a menu cannot.
const MOST_AT_ONCE: usize = 20;

#[derive(Clone)]
pub(super) enum Action {
    Connect(Vec<String>),
    Cluster(Vec<String>),
    Attach(String),
    Open(String),
    Shell,
    Pick,
    Quit,
}

pub(super) enum Item {
    Action(String, Action),
    Menu(String, Vec<Item>),
    Note(String),
    Separator,
}

impl Item {
    fn label(&self) -> &str {
        match self {
            Self::Action(label, _) | Self::Menu(label, _) | Self::Note(label) => label,
            Self::Separator => "",
        }
    }
}

pub(super) fn hosts(entries: &[Entry], is_favourite: impl Fn(&str) -> bool) -> Vec<Item> {
    let names = entries.iter().map(|entry| &entry.name);
    let favourites = names.filter(|name| is_favourite(name)).take(MOST_HOSTS);
    let mut items = divided(favourites.map(|name| host(format!("★ {name}"), name)).collect());
    items.push(Item::Separator);
    if entries.len() > MOST_HOSTS {
        items
            .push(Item::Note(format!("{} hosts are too many to list; search them", entries.len())));
        return items;
    }
    let mut root = Group::default();
    for entry in entries {
        let mut group = &mut root;
        for part in entry.group.iter().flat_map(|path| path.splitn(DEEPEST, '/')) {
            group = group.groups.entry(part).or_default();
            group.all.push(&entry.name);
        }
        group.own.push(&entry.name);
    }
    items.extend(root.items());
    items
}

#[derive(Default)]
struct Group<'a> {
    groups: BTreeMap<&'a str, Group<'a>>,
    own: Vec<&'a str>,
    /// With those of its subgroups. They are opened by name, since `@group` takes a tag too.
    all: Vec<&'a str>,
}

impl Group<'_> {
    fn items(self) -> Vec<Item> {
        let mut groups = Vec::from_iter(self.groups);
        groups.sort_by(|a, b| natural_order(a.0, b.0));
        let groups = groups.into_iter().map(|(name, group)| Item::Menu(name.into(), group.items()));
        let mut items = divided(groups.collect());
        items.extend(divided(self.own.iter().map(|name| host(name.to_string(), name)).collect()));
        if let count @ 2..=MOST_AT_ONCE = self.all.len() {
            let names = Vec::from_iter(self.all.iter().map(|name| name.to_string()));
            items.extend([
                Item::Separator,
                Item::Action(format!("All {count} in tabs"), Action::Connect(names.clone())),
                Item::Action(format!("All {count} as a cluster"), Action::Cluster(names)),
            ]);
        }
        items
    }
}

fn host(label: String, name: &str) -> Item {
    Item::Action(label, Action::Connect(vec![name.into()]))
}

/// The same items, in submenus named for their first and last if there are many.
pub(super) fn divided(mut items: Vec<Item>) -> Vec<Item> {
    if items.len() <= LONGEST {
        return items;
    }
    let mut size = LONGEST;
    while items.len() > size * LONGEST {
        size *= LONGEST;
    }
    let mut parts = Vec::new();
    while !items.is_empty() {
        let mut part = Vec::from_iter(items.drain(..size.min(items.len())));
        parts.push(match &part[..] {
            [first, .., last] => {
                Item::Menu(format!("{} … {}", first.label(), last.label()), divided(part))
            }
            _ => part.remove(0),
        });
    }
    parts
}
