//! Whether a line is half typed, whoever typed it, and what may be sent when none is.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bytes::Bytes;
use sessmux_vt::Terminal;

use super::control::Control;
use super::{Audience, Input, Line, Session, State};

/// Enough to outlast the marks of a pager.
const STARTS_KEPT: usize = 8;

/// What all the input of one connection has left behind.
pub(super) struct Draft {
    /// The last input did not end its line.
    pub(super) is_open: bool,
    last_input: Instant,
    /// The screen is looked at with each input. Only paced hosts and those kept alive pay for it.
    pub(super) is_watched: bool,
    /// The screen has yet to be looked at for the last input.
    is_new: bool,
    /// The last input began a line.
    has_begun: bool,
    /// What stood before the cursor when the last lines were begun.
    starts: VecDeque<String>,
    /// That of the screen, at the last input.
    version: u64,
    /// The cursor's row and column then.
    cursor: (u16, u16),
    /// The last input ended with Enter.
    is_entered: bool,
    is_nudged: bool,
}

/// A moment at which nobody is typing, nothing is automated, and no full-screen program runs.
#[non_exhaustive]
pub struct Lull {
    /// The screen, up to the cursor.
    pub text: String,
    /// What stood before the cursor when the last lines were begun.
    pub starts: Vec<String>,
    /// Keys came with no Enter after them, but the screen shows that they are used up or erased.
    pub had_keys: bool,
    /// The last input was a [`nudge`](Line::nudge).
    pub is_repeat: bool,
    stamp: (Instant, u64),
}

impl Draft {
    pub(super) fn new(is_watched: bool) -> Self {
        Self {
            is_open: false,
            last_input: Instant::now(),
            is_watched,
            is_new: false,
            has_begun: false,
            starts: VecDeque::new(),
            version: 0,
            cursor: (0, 0),
            is_entered: false,
            is_nudged: false,
        }
    }

    pub(super) fn note(&mut self, input: &Input, bytes: &[u8]) {
        if let Some(last) = bytes.last().filter(|_| input.is_typed()) {
            (self.is_new, self.has_begun) = (true, !self.is_open);
            self.is_open = !input.ends_line() && !b"\r\n\x03".contains(last);
            self.is_entered = !self.is_open && *last != 3;
            (self.last_input, self.is_nudged) = (Instant::now(), false);
        }
    }

    /// Call it before the last input can be written.
    pub(super) fn look_at(&mut self, terminal: &Terminal) {
        if !std::mem::take(&mut self.is_new) {
            return;
        }
        let cursor = terminal.cursor();
        (self.version, self.cursor) = (terminal.version(), (cursor.row, cursor.column));
        if self.has_begun {
            let start = terminal.text_before_cursor();
            self.starts.retain(|old| *old != start);
            if !start.trim().is_empty() {
                self.starts.push_front(start);
                self.starts.truncate(STARTS_KEPT);
            }
        }
    }

    /// A key for a pager or a question ends with no Enter, and nor does a line that is erased.
    /// Then the host has answered, and shows nothing but what an earlier line began at.
    fn is_half_typed(&self, terminal: &Terminal) -> bool {
        let cursor = terminal.cursor();
        let mut rest = terminal.cells(cursor.row).skip(cursor.column.into());
        self.is_open
            && !(terminal.version() != self.version
                && self.starts.contains(&terminal.text_before_cursor())
                && rest.all(|cell| cell.character == ' '))
    }

    /// The prompt that shows is still that of the entered line, as on a link that has stalled. Its
    /// own row does not count, since the echo of earlier input may have come since.
    fn is_unanswered(&self, terminal: &Terminal) -> bool {
        let cursor = terminal.cursor();
        let mut others = (0..terminal.size().rows).filter(|row| *row != cursor.row);
        self.is_entered
            && self.cursor == (cursor.row, cursor.column)
            && !terminal.text_before_cursor().trim().is_empty()
            && !others.any(|row| terminal.row_changed_since(row, self.version))
    }
}

fn text_to_cursor(terminal: &Terminal) -> String {
    let screen = terminal.screen_text();
    let above = screen.split_inclusive('\n').take(terminal.cursor().row.into());
    String::from_iter(above) + &terminal.text_before_cursor()
}

impl Session {
    /// The screen, up to the cursor. The rows above it have no trailing blanks.
    pub fn text_to_cursor(&self) -> String {
        text_to_cursor(&self.terminal())
    }

    /// Whether more text would run on from an unfinished line. An editor has no such thing.
    pub(crate) fn is_half_typed(&self) -> bool {
        let (control, terminal) = (self.control.lock(), self.terminal());
        !terminal.modes().alternate_screen && control.draft.is_half_typed(&terminal)
    }

    pub(super) fn note_screen(&self, control: &mut Control) {
        if control.draft.is_watched {
            control.draft.look_at(&self.terminal());
        }
    }
}

impl Line {
    /// How long it has had no input.
    pub fn idle_time(&self) -> Duration {
        self.session.control.lock().draft.last_input.elapsed()
    }

    /// What shows, unless text that is sent now would be in somebody's way.
    pub fn lull(&self) -> Option<Lull> {
        let (control, terminal) = (self.session.control.lock(), self.session.terminal());
        let draft = &control.draft;
        if !self.is_free(&control)
            || terminal.modes().alternate_screen
            || draft.is_half_typed(&terminal)
            || draft.is_unanswered(&terminal)
        {
            return None;
        }
        Some(Lull {
            text: text_to_cursor(&terminal),
            starts: draft.starts.iter().cloned().collect(),
            had_keys: draft.is_open,
            is_repeat: draft.is_nudged,
            stamp: (draft.last_input, terminal.version()),
        })
    }

    /// Sends text that counts as nobody's input, unless there was input or output since `lull`.
    pub fn nudge(&self, lull: &Lull, text: Bytes) -> bool {
        let (mut control, mut screen) = (self.session.control.lock(), self.session.screen.lock());
        let stamp = (control.draft.last_input, screen.fitted().version());
        if stamp != lull.stamp || !self.is_free(&control) {
            return false;
        }
        // Its echo is no news, as a redraw is none, and must not mark the tab.
        screen.resized = Some(Instant::now());
        let (pacing, draft) = (control.pacing, &mut control.draft);
        (draft.last_input, draft.is_nudged, draft.is_open) = (Instant::now(), true, false);
        control.queue.push_paced(text, pacing, None);
        self.session.flush();
        true
    }

    fn is_free(&self, control: &Control) -> bool {
        control.is_on(&self.connection)
            && control.state == State::Live
            && control.reader() == Audience::Program
            && control.wheel.is_none()
            && control.queue.len() == 0
    }
}

#[cfg(test)]
mod tests {
    use sessmux_vt::Size;

    use super::*;

    #[test]
    fn a_report_of_the_focus_leaves_an_answered_line_answered() {
        let (mut draft, mut terminal) = (Draft::new(true), Terminal::new(Size::new(20, 5), 0));
        terminal.feed(b"sw#");
        draft.note(&Input::Text("a\r".into()), b"a\r");
        draft.look_at(&terminal);
        terminal.feed(b" \x08");
        assert!(draft.is_unanswered(&terminal));
        terminal.feed(b"a\r\nsw#");
        draft.note(&Input::Focus(true), b"\x1b[I");
        draft.look_at(&terminal);
        assert!(!draft.is_unanswered(&terminal));
    }
}
