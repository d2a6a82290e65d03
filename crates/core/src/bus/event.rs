use crate::PaneId;

/// Something that happened. A reader that lags misses events, so each only tells of state that
/// can be read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A pane was made.
    Opened(PaneId),
    /// A pane's session began to connect, asked a question, went live or ended.
    StateChanged(PaneId),
    /// A pane is gone.
    Closed(PaneId),
}
