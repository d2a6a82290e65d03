//! The rows: a tree of groups, or what a search has found.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;
use std::sync::Arc;

use sessmux_inventory::{Bookmarks, Catalog, fold_names, natural_order};

use super::search::{Search, lineage};

/// With more hosts than this, groups start folded.
const MOST_UNFOLDED: usize = 100;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Heading {
    Favourites,
    Recent,
    Group(String),
}

#[derive(Clone, PartialEq)]
pub(super) enum Row {
    Heading {
        heading: Heading,
        count: usize,
        is_open: bool,
    },
    /// An index of the catalog's entries.
    Host(usize),
    /// What is dialled as it was typed.
    Address(String),
}

pub(super) struct List {
    pub(super) catalog: Arc<Catalog>,
    pub(super) bookmarks: Bookmarks,
    pub(super) search: Search,
    /// Each with its depth.
    pub(super) rows: Vec<(usize, Row)>,
    pub(super) cursor: usize,
    /// Names and addresses. They outlast a search.
    pub(super) marks: HashSet<String>,
    /// The marks as ranges.
    pub(super) summary: String,
    /// The headings that are not as they started.
    toggled: HashSet<Heading>,
}

#[derive(Default)]
struct Branch<'a> {
    groups: BTreeMap<&'a str, Branch<'a>>,
    hosts: Vec<usize>,
    count: usize,
}

impl List {
    pub(super) fn new(catalog: Arc<Catalog>, bookmarks: Bookmarks, search: &str) -> Self {
        let mut list = Self {
            catalog,
            bookmarks,
            search: Search::default(),
            rows: Vec::new(),
            cursor: 0,
            marks: HashSet::new(),
            summary: String::new(),
            toggled: HashSet::new(),
        };
        list.set_search(search);
        list
    }

    /// Takes over the folds, marks and cursor of the list that it replaces.
    pub(super) fn inherit(&mut self, old: Self) {
        let was_on = old.row().and_then(|row| old.name(row)).map(String::from);
        let is_listed = |catalog: &Catalog, name: &str| catalog.position(name).is_some();
        let marks = old.marks.into_iter();
        let marks = Vec::from_iter(
            marks.filter(|it| is_listed(&old.catalog, it) == is_listed(&self.catalog, it)),
        );
        self.mark(marks, true);
        self.toggled = old.toggled;
        self.arrange();
        self.cursor = old.cursor.min(self.rows.len().saturating_sub(1));
        was_on.inspect(|name| _ = self.go_to(name));
    }

    pub(super) fn set_search(&mut self, text: &str) {
        self.search = Search::new(text, self.catalog.entries());
        self.arrange();
        // With no search, Enter opens the first favourite or the latest host.
        let is_leaf = |(_, row): &(usize, Row)| !matches!(row, Row::Heading { .. });
        let first = self
            .rows
            .iter()
            .position(|(_, row)| !matches!(row, Row::Heading { is_open: true, .. }));
        self.cursor = first.filter(|&at| is_leaf(&self.rows[at])).unwrap_or(0);
    }

    pub(super) fn arrange(&mut self) {
        self.rows = if self.search.text().is_empty() { self.tree() } else { self.found() };
    }

    fn found(&self) -> Vec<(usize, Row)> {
        let (text, entries) = (self.search.text(), self.catalog.entries());
        let ranked = self.search.rank(entries);
        let is_known = ranked.first().is_some_and(|&at| entries[at].address == text);
        let mut rows = Vec::from_iter(ranked.into_iter().map(|index| (0, Row::Host(index))));
        if Catalog::split_address(text).is_some() && self.catalog.position(text).is_none() {
            // 10.0.0.1 must not open 10.0.0.12.
            let place = if is_plainly_address(text) && !is_known { 0 } else { rows.len() };
            rows.insert(place, (0, Row::Address(text.into())));
        }
        rows
    }

    fn tree(&self) -> Vec<(usize, Row)> {
        let (mut rows, mut root) = (Vec::new(), Branch::default());
        for heading in [Heading::Favourites, Heading::Recent] {
            let names = self.members(&heading);
            if !names.is_empty() && self.add_heading(&mut rows, 0, heading, names.len()) {
                let row = |name: String| {
                    self.catalog.position(&name).map_or(Row::Address(name), Row::Host)
                };
                rows.extend(names.into_iter().map(|name| (1, row(name))));
            }
        }
        for (index, entry) in self.catalog.entries().iter().enumerate() {
            let mut branch = &mut root;
            for group in Vec::from_iter(lineage(entry)).into_iter().rev() {
                branch = branch.groups.entry(group).or_default();
                branch.count += 1;
            }
            branch.hosts.push(index);
        }
        self.add_branch(&mut rows, 0, &root);
        rows
    }

    fn add_branch(&self, rows: &mut Vec<(usize, Row)>, depth: usize, branch: &Branch) {
        let mut groups = Vec::from_iter(&branch.groups);
        groups.sort_by(|a, b| natural_order(a.0, b.0));
        for (&group, inner) in groups {
            if self.add_heading(rows, depth, Heading::Group(group.into()), inner.count) {
                self.add_branch(rows, depth + 1, inner);
            }
        }
        rows.extend(branch.hosts.iter().map(|&index| (depth, Row::Host(index))));
    }

    /// Says whether it is open.
    fn add_heading(
        &self,
        rows: &mut Vec<(usize, Row)>,
        depth: usize,
        heading: Heading,
        count: usize,
    ) -> bool {
        let is_open = self.starts_open(&heading) != self.toggled.contains(&heading);
        rows.push((depth, Row::Heading { heading, count, is_open }));
        is_open
    }

    fn starts_open(&self, heading: &Heading) -> bool {
        !matches!(heading, Heading::Group(_)) || self.catalog.entries().len() <= MOST_UNFOLDED
    }

    pub(super) fn set_open(&mut self, heading: Heading, is_open: bool) {
        match self.starts_open(&heading) == is_open {
            true => self.toggled.remove(&heading),
            false => self.toggled.insert(heading),
        };
        self.arrange();
    }

    pub(super) fn members(&self, heading: &Heading) -> Vec<String> {
        let entries = self.catalog.entries().iter();
        let members = entries.filter(|entry| match heading {
            Heading::Group(group) => lineage(entry).any(|own| own == group),
            _ => self.bookmarks.favourites.contains(&entry.name),
        });
        match heading {
            Heading::Recent => self.bookmarks.recent.clone(),
            _ => members.map(|entry| entry.name.clone()).collect(),
        }
    }

    pub(super) fn row(&self) -> Option<&Row> {
        self.rows.get(self.cursor).map(|(_, row)| row)
    }

    pub(super) fn name<'a>(&'a self, row: &'a Row) -> Option<&'a str> {
        match row {
            Row::Heading { .. } => None,
            Row::Host(index) => Some(&self.catalog.entries()[*index].name),
            Row::Address(text) => Some(text),
        }
    }

    /// The host under the cursor, or all below a heading.
    pub(super) fn under_cursor(&self) -> Vec<String> {
        match self.row() {
            Some(Row::Heading { heading, .. }) => self.members(heading),
            row => row.and_then(|row| self.name(row)).map(Into::into).into_iter().collect(),
        }
    }

    /// What a key acts on, in natural order.
    pub(super) fn chosen(&self) -> Vec<String> {
        let mut names = match self.marks.is_empty() {
            true => self.under_cursor(),
            false => self.marks.iter().cloned().collect(),
        };
        names.sort_by(|a, b| natural_order(a, b));
        names
    }

    /// Every host that fits the search.
    pub(super) fn fitting(&self) -> Vec<String> {
        let entries = self.catalog.entries();
        self.search.rank(entries).into_iter().map(|at| entries[at].name.clone()).collect()
    }

    pub(super) fn mark(&mut self, names: Vec<String>, is_on: bool) {
        for name in names {
            _ = if is_on { self.marks.insert(name) } else { self.marks.remove(&name) };
        }
        self.summary = match self.marks.is_empty() {
            true => String::new(),
            false => fold_names(self.chosen().iter().map(String::as_str)),
        };
    }

    pub(super) fn step(&mut self, rows: isize) {
        self.cursor =
            self.cursor.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// Moves to the nearest row of a host, if it has one.
    pub(super) fn go_to(&mut self, name: &str) -> bool {
        let places = (0..self.rows.len()).filter(|&at| self.name(&self.rows[at].1) == Some(name));
        let nearest = places.min_by_key(|at| at.abs_diff(self.cursor));
        nearest.inspect(|&at| self.cursor = at).is_some()
    }

    /// Unfolds the groups around a host, and moves to it.
    pub(super) fn reveal(&mut self, name: &str) -> bool {
        let catalog = self.catalog.clone();
        let groups =
            catalog.position(name).into_iter().flat_map(|at| lineage(&catalog.entries()[at]));
        groups.for_each(|group| self.set_open(Heading::Group(group.into()), true));
        self.go_to(name)
    }

    /// Whether the search alone says which row is under the cursor.
    pub(super) fn is_foreseeable(&self) -> bool {
        let text = self.search.text();
        let hosts = self.rows.iter().filter(|(_, row)| matches!(row, Row::Host(_)));
        match self.row() {
            Some(Row::Address(_)) => is_plainly_address(text),
            Some(row @ Row::Host(_)) => {
                self.name(row) == Some(text) || !text.is_empty() && hosts.count() == 1
            }
            _ => false,
        }
    }
}

fn is_plainly_address(text: &str) -> bool {
    text.contains(['@', ':']) || text.parse::<IpAddr>().is_ok()
}
