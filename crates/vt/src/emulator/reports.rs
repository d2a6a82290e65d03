//! Answers to a program's queries. None repeats text that the program chose, such as the title:
//! that would let any output type into the shell.

use std::fmt::Arguments;
use std::io::Write;

use super::Emulator;

/// A reply that would take the unread ones past this is dropped whole.
const MAX_REPLY_BYTES: usize = 16 << 10;

impl Emulator {
    /// Primary Device Attributes: a VT220 with colour.
    pub(super) fn da1(&mut self) {
        self.reply(format_args!("\x1b[?62;22c"));
    }

    /// Secondary Device Attributes. 277 is the xterm version that introduced the SGR mouse form.
    pub(super) fn da2(&mut self) {
        self.reply(format_args!("\x1b[>1;277;0c"));
    }

    pub(super) fn xtversion(&mut self) {
        self.reply(format_args!("\x1bP>|sessmux {}\x1b\\", env!("CARGO_PKG_VERSION")));
    }

    /// Device Status Report.
    pub(super) fn dsr(&mut self, which: u16, private: bool) {
        let top = if self.settings.origin { self.region.start } else { 0 };
        let (row, column) = (self.cursor.row.saturating_sub(top) + 1, self.cursor.column + 1);
        match (which, private) {
            (5, false) => self.reply(format_args!("\x1b[0n")),
            (6, false) => self.reply(format_args!("\x1b[{row};{column}R")),
            (6, true) => self.reply(format_args!("\x1b[?{row};{column}R")),
            _ => {}
        }
    }

    /// Request Mode.
    pub(super) fn decrqm(&mut self, mode: u16, private: bool) {
        let state = match self.mode(mode, private) {
            None => 0,
            Some(true) => 1,
            Some(false) => 2,
        };
        let marker = if private { "?" } else { "" };
        self.reply(format_args!("\x1b[{marker}{mode};{state}$y"));
    }

    /// Window operations: the size in cells, and the title stack.
    pub(super) fn xtwinops(&mut self, operation: u16, which: u16) {
        let (rows, columns) = (self.grid.height(), self.grid.columns());
        match (operation, which) {
            (18, _) => self.reply(format_args!("\x1b[8;{rows};{columns}t")),
            (19, _) => self.reply(format_args!("\x1b[9;{rows};{columns}t")),
            (22, 0 | 2) => self.title.push(),
            (23, 0 | 2) => self.title.pop(),
            _ => {}
        }
    }

    pub(super) fn reply(&mut self, text: Arguments<'_>) {
        let before = self.replies.len();
        if self.replies.write_fmt(text).is_err() || self.replies.len() > MAX_REPLY_BYTES {
            self.replies.truncate(before);
        }
    }
}
