//! Putting output and our own lines on the screen, and telling those who watch it.

use std::sync::Weak;

use super::{Report, Session};

impl Session {
    /// Tells those who wait for a state, and those who show it. No lock may be held.
    pub(crate) fn announce(&self) {
        self.state_changed.notify_waiters();
        self.watches
            .lock()
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|watch| watch.changed.raise());
        (self.report)(Report::StateChanged);
    }

    /// Shows a line of our own.
    pub(super) fn note(&self, text: &str) {
        self.say("\x1b[2m", text);
    }

    /// Shows lines broken between words, where the terminal would break them anywhere.
    pub(super) fn say(&self, style: &str, text: &str) {
        let options = textwrap::Options::new(self.size().columns.into()).break_words(false);
        let text = textwrap::fill(
            text.trim_end(),
            options.word_splitter(textwrap::WordSplitter::NoHyphenation),
        );
        let text = format!("{style}{}\x1b[m\r\n", printable(&text));
        self.in_log(|log| log.remark(text.as_bytes()));
        self.show(text.as_bytes());
    }

    /// Feeds the terminal and tells those who watch it. Returns the terminal's replies.
    pub(super) fn show(&self, bytes: &[u8]) -> Vec<u8> {
        let mut screen = self.screen.lock();
        screen.silent_since = None;
        screen.feed(bytes);
        let terminal = &mut screen.terminal;
        let (bell, replies) = (terminal.take_bell(), terminal.take_replies());
        let copied = terminal.take_copied().map(bytes::Bytes::from);
        if terminal.has_loose_history() {
            self.history_loosened.notify_one();
        }
        drop(screen);
        for watch in self.watches.lock().iter().filter_map(Weak::upgrade) {
            if bell {
                watch.bell.raise();
            }
            if copied.is_some() {
                watch.copied.lock().clone_from(&copied);
            }
            watch.changed.raise();
        }
        self.stir(bell);
        replies
    }
}

/// Text that can only ever be text on a screen.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "").replace('\n', "\r\n")
}
