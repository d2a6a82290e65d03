//! The `[ui]` and `[keys]` sections.

use super::node::{Key, Node};
use crate::{Error, Located, Origin};

const HISTORY_LIMIT: usize = 10_000_000;

const KEYS: &[Key<Ui>] = &[
    ("prefix", |ui, node| node.located_string().map(|prefix| ui.prefix = prefix)),
    ("history", |ui, node| node.integer(0..=HISTORY_LIMIT).map(|lines| ui.history = lines)),
];

/// The `[ui]` section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ui {
    /// The name of the prefix key.
    pub prefix: Located<String>,
    /// The lines of history that each pane keeps.
    pub history: usize,
}

impl Ui {
    pub(super) fn read(&mut self, node: Node) -> Result<(), Error> {
        node.read_keys(self, KEYS)
    }
}

impl Default for Ui {
    fn default() -> Self {
        Self { prefix: Origin::Default.holds("C-b".into()), history: 10_000 }
    }
}

/// One line of `[keys]`. Of two for the same key, the later is meant to win.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyBinding {
    /// The name of the key that follows the prefix.
    pub key: Located<String>,
    /// The command that it runs.
    pub command: Located<String>,
}

pub(super) fn read_bindings(bindings: &mut Vec<KeyBinding>, node: Node) -> Result<(), Error> {
    for entry in node.entries()? {
        let key = entry.origin().holds(entry.key.into());
        bindings.push(KeyBinding { key, command: entry.located_string()? });
    }
    Ok(())
}
