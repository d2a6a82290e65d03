//! Compressing the history that has stayed, while a flood pays nothing for rows that it drops.

use std::time::Duration;

use sessmux_vt::Terminal;

use super::Session;
use crate::memory;

const COOLING: Duration = Duration::from_millis(250);

impl Session {
    /// Never returns.
    pub(super) async fn cool_history(&self) {
        loop {
            while !self.screen.lock().terminal.has_loose_history() {
                self.history_loosened.notified().await;
            }
            self.screen.lock().terminal.age_history();
            tokio::time::sleep(COOLING).await;
            let mut blocks = 0;
            while self.screen.lock().attempt(Terminal::compress_history) == Some(true) {
                blocks += 1;
                tokio::task::yield_now().await;
            }
            // The next rows will use what a trickle frees.
            if blocks > 4 {
                memory::release_soon();
            }
        }
    }
}
