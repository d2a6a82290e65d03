//! What happens to panes.

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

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
    /// This reader has lagged, and is to read the state again.
    Missed,
}

/// The events of a [`Mux`](crate::Mux), from the moment when this was made.
#[derive(Debug)]
pub struct Events(pub(crate) Receiver<Event>);

impl Events {
    /// The next one, or `None` once the `Mux` is gone. Cancel-safe.
    pub async fn next(&mut self) -> Option<Event> {
        match self.0.recv().await {
            Ok(event) => Some(event),
            Err(RecvError::Lagged(_)) => Some(Event::Missed),
            Err(RecvError::Closed) => None,
        }
    }
}

#[tokio::test]
async fn a_reader_that_lags_is_told_and_goes_on() {
    let (sender, receiver) = tokio::sync::broadcast::channel(1);
    let mut events = Events(receiver);
    sender.send(Event::Opened(PaneId(1))).unwrap();
    sender.send(Event::Closed(PaneId(1))).unwrap();
    drop(sender);
    for expected in [Some(Event::Missed), Some(Event::Closed(PaneId(1))), None] {
        assert_eq!(events.next().await, expected);
    }
}
