use sessmux_core::Command;
use tokio::time::Instant;

use crate::menu::Menu;

/// What the next key means.
#[derive(Default)]
pub(crate) enum Mode {
    /// It goes to the pane.
    #[default]
    Pane,
    /// It is looked up in the bindings.
    Prefix,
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
    TabName(String),
    Macros(Menu),
}
