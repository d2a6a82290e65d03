//! What a session's program hears of the terminals that show it.

use std::sync::Arc;
use std::time::Duration;

use sessmux_vt::Colors;
use tokio::time::{Instant, timeout_at};

use super::{Input, Session};

/// The first pane of a workspace starts before its client has heard from the terminal. For this
/// long, a query for a colour waits for that.
pub(super) const COLOR_WAIT: Duration = Duration::from_millis(300);

/// One client's focus on a session. The program has the focus while any client's is on it.
pub(crate) struct Focus(Arc<Session>);

impl Focus {
    pub(crate) fn new(session: Arc<Session>) -> Self {
        session.count_focus(true);
        Self(session)
    }
}

impl Drop for Focus {
    fn drop(&mut self) {
        self.0.count_focus(false);
    }
}

impl Session {
    pub(crate) fn set_colors(&self, colors: Arc<Colors>) {
        self.screen.lock().terminal.set_colors(colors);
        self.state_changed.notify_waiters();
    }

    pub(super) async fn wait_for_colors(&self, output: &[u8], until: Instant) {
        if output.windows(3).any(|bytes| matches!(bytes, b";?\x07" | b";?\x1b")) {
            loop {
                let changed = self.state_changed.notified();
                let has_colors = self.screen.lock().terminal.has_colors();
                if has_colors || timeout_at(until, changed).await.is_err() {
                    return;
                }
            }
        }
    }

    fn count_focus(&self, gained: bool) {
        let mut control = self.control.lock();
        control.focused_by = if gained { control.focused_by + 1 } else { control.focused_by - 1 };
        if control.focused_by == usize::from(gained) && control.connection.is_some() {
            let report = Input::Focus(gained);
            let bytes = report.encode(|| self.screen.lock().terminal.modes());
            if !bytes.is_empty() && control.enqueue(&report, bytes).is_ok() {
                self.work.notify_one();
            }
        }
    }
}
