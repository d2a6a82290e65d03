//! Letting two panes change places.

use super::Layout;
use crate::PaneId;

impl Layout {
    pub(crate) fn swap(&mut self, one: PaneId, other: PaneId) {
        match self {
            Self::Pane(own) if *own == one => *own = other,
            Self::Pane(own) if *own == other => *own = one,
            Self::Pane(_) => {}
            Self::Split(_, parts) => parts.iter_mut().for_each(|part| part.layout.swap(one, other)),
        }
    }
}
