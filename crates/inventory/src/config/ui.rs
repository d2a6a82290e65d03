//! The `[ui]` and `[keys]` sections.

use std::collections::BTreeMap;

use super::look::{self, Depth, Role, Shade, Theme};
use super::node::{Key, Node};
use super::{Clipboard, CopyKeys};
use crate::{Error, Located, Origin};

const HISTORY_LIMIT: usize = 10_000_000;

const KEYS: &[Key<Ui>] = &[
    ("prefix", |ui, node| node.located_string().map(|prefix| ui.prefix = prefix)),
    ("mouse", |ui, node| node.boolean().map(|mouse| ui.mouse = mouse)),
    ("theme", |ui, node| look::theme(node).map(|theme| ui.theme = theme)),
    ("colors", |ui, node| look::depth(node).map(|depth| ui.colors = depth)),
    ("palette", |ui, node| look::palette(&mut ui.palette, node)),
    ("history", |ui, node| node.integer(0..=HISTORY_LIMIT).map(|lines| ui.history = lines)),
    ("copy_keys", |ui, node| CopyKeys::read(node).map(|keys| ui.copy_keys = Some(keys))),
    ("clipboard", |ui, node| Clipboard::read(node).map(|way| ui.clipboard = way)),
    ("terminal", |ui, node| command(node).map(|words| ui.terminal = words)),
    ("pane_clipboard", |ui, node| node.boolean().map(|allows| ui.pane_clipboard = allows)),
];

/// The `[ui]` section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ui {
    /// The name of the prefix key.
    pub prefix: Located<String>,
    /// The lines of history that each pane keeps.
    pub history: usize,
    /// Whether the mouse works on borders, tabs and history. Programs get it either way.
    pub mouse: bool,
    /// The colours to start from.
    pub theme: Theme,
    /// How many colours the terminal has, if the user has said.
    pub colors: Option<Depth>,
    /// The user's own colours.
    pub palette: BTreeMap<Role, Shade>,
    /// The keys of copy mode. Unless they are set, they follow the user's editor.
    pub copy_keys: Option<CopyKeys>,
    /// How a copy reaches the system's clipboard.
    pub clipboard: Clipboard,
    /// Whether programs in panes may copy.
    pub pane_clipboard: bool,
    /// The program that opens a window, with its arguments. Empty, if one is to be looked for.
    pub terminal: Vec<String>,
}

impl Ui {
    pub(super) fn read(&mut self, node: Node) -> Result<(), Error> {
        node.read_keys(self, KEYS)
    }
}

impl Default for Ui {
    fn default() -> Self {
        Self {
            prefix: Origin::Default.holds("C-b".into()),
            history: 10_000,
            mouse: true,
            theme: Theme::Auto,
            colors: None,
            palette: BTreeMap::new(),
            copy_keys: None,
            pane_clipboard: true,
            terminal: Vec::new(),
            clipboard: Clipboard::Terminal,
        }
    }
}

/// A list of words, or a line that is split as a shell would.
fn command(node: Node) -> Result<Vec<String>, Error> {
    let words = match node.string() {
        Ok(line) => shlex::split(line),
        Err(_) => Some(node.strings(|_| Ok(()))?),
    };
    words.filter(|words| words.first().is_some_and(|program| !program.is_empty())).ok_or_else(
        || {
            node.error(
                "\"terminal\" must be a command with its quotes closed, such as \"xterm -e\"",
            )
        },
    )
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
