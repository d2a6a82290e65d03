//! The `[cluster]` section.

use super::node::{Key, Node};
use super::steps::check_pattern;
use crate::Error;

const KEYS: &[Key<Cluster>] = &[
    ("guard", |it, node| node.boolean().map(|is_on| it.guard = is_on)),
    ("masks", |it, node| {
        node.strings(|mask| check_pattern("masks", mask)).map(|masks| it.masks = masks)
    }),
];

/// The `[cluster]` section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cluster {
    /// Hold keys while the receivers of a broadcast are in different states.
    pub guard: bool,
    /// Patterns for text that makes no difference between two screens.
    pub masks: Vec<String>,
}

impl Cluster {
    pub(super) fn read(&mut self, node: Node) -> Result<(), Error> {
        node.read_keys(self, KEYS)
    }
}

impl Default for Cluster {
    fn default() -> Self {
        Self { guard: true, masks: Vec::new() }
    }
}
