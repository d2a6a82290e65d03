//! The state of a client between two keys.

use sessmux_core::{Command, PaneId};
use tokio::time::Instant;

use crate::editor::Editor;
use crate::popup::Popup;

/// What the next key means.
#[derive(Default)]
pub(crate) enum Mode {
    /// It goes to the pane.
    #[default]
    Pane,
    /// It is looked up in the bindings.
    Prefix {
        /// When the hints are to show, until they do.
        hints_due: Option<Instant>,
    },
    Help {
        /// How many pages were turned.
        scroll: usize,
    },
    Confirm {
        question: String,
        command: Box<Command>,
    },
    /// One key has answered a question. The rest of the word, and Enter, are not for the pane.
    Answered {
        word: &'static str,
        /// How much of `word` was typed.
        length: usize,
        until: Instant,
    },
    Naming {
        /// "Tab" or "Workspace".
        what: &'static str,
        name: Editor,
    },
    /// It is a digit of the number of one of these panes.
    Numbers {
        panes: Vec<PaneId>,
        typed: String,
    },
    Popup(Box<dyn Popup>),
}
