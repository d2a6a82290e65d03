use sessmux_core::Command;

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
    TabName(String),
}
