//! The keys of `[ui]` that are about copy mode.

use super::node::Node;
use crate::Error;

/// Whose keys copy mode has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CopyKeys {
    /// Those of vi.
    Vi,
    /// Those of Emacs.
    Emacs,
}

/// How a copy reaches the system's clipboard.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clipboard {
    /// It does not.
    Off,
    /// Through the client's terminal, by OSC 52.
    Terminal,
    /// On the standard input of this shell command.
    Command(String),
}

impl CopyKeys {
    pub(super) fn read(node: Node) -> Result<Self, Error> {
        match node.string()? {
            "vi" => Ok(Self::Vi),
            "emacs" => Ok(Self::Emacs),
            other => Err(node.error(format!("copy_keys is \"vi\" or \"emacs\", not {other:?}"))),
        }
    }
}

impl Clipboard {
    pub(super) fn read(node: Node) -> Result<Self, Error> {
        match (node.boolean(), node.string()) {
            (Ok(true), _) => Ok(Self::Terminal),
            (Ok(false), _) => Ok(Self::Off),
            (_, Ok(command)) if !command.trim().is_empty() => Ok(Self::Command(command.into())),
            _ => Err(node.error("clipboard is true, false or a command such as \"wl-copy\"")),
        }
    }
}
