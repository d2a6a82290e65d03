//! A session's terminal, which is replaced if a panic may have left it unsound.

use std::sync::Arc;
use std::time::Instant;

use sessmux_vt::{Size, Terminal};
use tokio::sync::Notify;

use crate::panics::{caught, trip};

/// Reflowing waits for the next look at the terminal, so resizing many panes holds nobody up.
pub(super) struct Screen {
    pub(super) terminal: Terminal,
    pub(super) size: Size,
    /// When the first key was typed that no output has followed.
    pub(super) silent_since: Option<Instant>,
    pub(super) resized: Option<Instant>,
    /// The terminal was replaced, and takes no more of the output that was meant for the old one.
    pub(super) is_broken: bool,
    history: usize,
    broken: Arc<Notify>,
}

impl Screen {
    /// `broken` hears of each replacement.
    pub(super) fn new(size: Size, history: usize, broken: Arc<Notify>) -> Self {
        let terminal = Terminal::new(size, history);
        let (silent_since, resized) = (None, None);
        Self { terminal, size, silent_since, resized, is_broken: false, history, broken }
    }

    pub(super) fn fitted(&mut self) -> &mut Terminal {
        let size = self.size;
        if self.terminal.size() != size {
            self.attempt(|terminal| {
                trip("reflow", terminal.title());
                terminal.resize(size);
            });
        }
        &mut self.terminal
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        self.fitted();
        if !self.is_broken {
            self.attempt(|terminal| {
                terminal.feed(bytes);
                trip("feed", bytes);
            });
        }
    }

    /// A panic stops here, under the lock, so that nobody sees a terminal that is half changed.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Terminal) -> T) -> Option<T> {
        let result = caught(|| work(&mut self.terminal));
        if result.is_none() {
            let salvaged = caught(|| self.salvage());
            self.terminal = salvaged.unwrap_or_else(|| Terminal::new(self.size, self.history));
            self.is_broken = true;
            self.broken.notify_one();
        }
        result
    }

    /// A blank terminal with the old text in its history, where it cannot fail a drawing again.
    fn salvage(&self) -> Terminal {
        let text = self.terminal.history_text() + &self.terminal.screen_text();
        let mut terminal = Terminal::new(self.size, self.history);
        for line in text.trim_end().lines() {
            terminal.feed(line.as_bytes());
            terminal.feed(b"\r\n");
        }
        terminal.feed(&b"\n".repeat(usize::from(terminal.size().rows) - 1));
        terminal.feed(b"\x1b[H");
        terminal
    }
}
