//! What a reader finds in its source.

use super::table::Table;

pub(super) const TWO_ROUTES: &str = "it has two routes; leave it one";

/// The hosts of one source, and what they share.
#[derive(Default)]
pub(super) struct Harvest {
    pub(super) entries: Vec<Entry>,
    /// Tables for `[macros.NAME]`.
    pub(super) macros: Vec<(String, Table)>,
    /// The keys for `[vaults.NAME]` of a KeePass database that the source itself uses.
    pub(super) vault: Option<Table>,
    /// About the source as a whole.
    pub(super) notes: Vec<Note>,
}

/// One host. Its name, group and tags are as the source has them, and are made valid later.
#[derive(Default)]
pub(super) struct Entry {
    /// Finds the same host in a later import, and is what [`Hop::Entry`] names. No row number.
    pub(super) id: String,
    pub(super) name: String,
    /// Where it stands, such as `row 7`, if its name would not lead there.
    pub(super) place: Option<String>,
    /// Outermost first.
    pub(super) group: Vec<String>,
    pub(super) tags: Vec<String>,
    /// Becomes a comment above its table.
    pub(super) description: String,
    /// Any keys of a host but `group`, `tags` and `jump`.
    pub(super) settings: Table,
    /// Nearest first.
    pub(super) jump: Vec<Hop>,
    /// Jump hosts that the source describes within it. See [`Entry::jump_through`].
    pub(super) gates: Vec<Entry>,
    pub(super) notes: Vec<Note>,
    /// Why it cannot be imported.
    pub(super) refusal: Option<String>,
}

/// A jump host.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Hop {
    /// The entry with this id. If that is not imported, neither is the host behind it.
    Entry(String),
    /// `[user@]host[:port]`, as `ssh -J` would take it.
    Named(String),
}

/// A line of the report. Those with the same text are joined, so leave the host's name out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Note {
    /// It came over in another form.
    Changed(String),
    /// It did not come over.
    Lost(String),
}

impl Entry {
    /// Its id is its group and name.
    pub(super) fn new(group: Vec<String>, name: &str) -> Self {
        let id = Vec::from_iter(group.iter().map(String::as_str).chain([name])).join("/");
        Self { id, name: name.into(), group, ..Self::default() }
    }

    /// Adds a hop that is no entry of the source. Those with one id become one host.
    pub(super) fn jump_through(&mut self, gate: Self) {
        self.jump.push(Hop::Entry(gate.id.clone()));
        self.gates.push(gate);
    }

    pub(super) fn has_route(&self) -> bool {
        !self.jump.is_empty() || self.settings.get("proxy").is_some()
    }

    pub(super) fn changed(&mut self, what: impl Into<String>) {
        self.notes.push(Note::Changed(what.into()));
    }

    pub(super) fn lost(&mut self, what: impl Into<String>) {
        self.notes.push(Note::Lost(what.into()));
    }

    /// Keeps it out of the import. The first reason stands.
    pub(super) fn refuse(&mut self, why: impl Into<String>) {
        self.refusal.get_or_insert_with(|| why.into());
    }
}

impl Harvest {
    /// Makes entries of the gates.
    pub(super) fn with_gates(mut self) -> Self {
        let (mut seen, mut at) = (std::collections::HashSet::new(), 0);
        while let Some(entry) = self.entries.get_mut(at) {
            let (gates, is_wanted) = (std::mem::take(&mut entry.gates), entry.refusal.is_none());
            self.entries
                .extend(gates.into_iter().filter(|it| is_wanted && seen.insert(it.id.clone())));
            at += 1;
        }
        self
    }

    /// Adds an entry that only says what could not be read at `place`.
    pub(super) fn refuse(&mut self, place: impl Into<String>, why: impl Into<String>) {
        let (place, refusal) = (Some(place.into()), Some(why.into()));
        self.entries.push(Entry { place, refusal, ..Entry::default() });
    }
}
