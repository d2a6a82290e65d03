//! Floods stand back for a moment after a key, so that its echo finds a free core.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Input;
use crate::PaneId;

/// Enough for a local program's echo. The `echo` part of the peers benchmark measures the gain.
const MOMENT: Duration = Duration::from_micros(750);
/// Longer text is a paste from a terminal that does not mark them.
const LONGEST_KEY: usize = 8;

/// There is one for the process, as there is one set of cores.
pub(super) static PRECEDENCE: Precedence = Precedence(Mutex::new(None));

pub(super) struct Precedence(Mutex<Option<(PaneId, Instant)>>);

impl Precedence {
    pub(super) fn note(&self, pane: PaneId, input: &Input, now: Instant) {
        match input {
            Input::Key(_) => {}
            Input::Text(text) if text.len() <= LONGEST_KEY => {}
            _ => return,
        }
        *self.0.lock() = Some((pane, now + MOMENT));
    }

    /// Until when `pane` is to leave its output unread.
    pub(super) fn holds(&self, pane: PaneId, now: Instant) -> Option<Instant> {
        let (typed_into, until) = (*self.0.lock())?;
        (typed_into != pane && now < until).then_some(until)
    }
}

#[test]
fn a_key_holds_only_other_panes_and_only_for_a_moment() {
    let (precedence, now) = (Precedence(Mutex::new(None)), Instant::now());
    let (own, other) = (PaneId(0), PaneId(1));
    precedence.note(own, &Input::Text("a whole line".into()), now);
    assert_eq!(precedence.holds(other, now), None);
    precedence.note(own, &Input::Text("é".into()), now);
    assert_eq!(precedence.holds(other, now), Some(now + MOMENT));
    assert_eq!(precedence.holds(own, now), None);
    assert_eq!(precedence.holds(other, now + MOMENT), None);
}
