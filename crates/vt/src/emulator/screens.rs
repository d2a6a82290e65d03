//! Switching between the primary and the alternate screen, and resizing both.

use super::Emulator;
use crate::Size;
use crate::screen::{Grid, Position, reflow};

impl Emulator {
    pub(super) fn show_alternate(&mut self) {
        if !self.modes.alternate_screen {
            self.primary_cursor = self.cursor;
            self.swap_screens();
        }
    }

    pub(super) fn show_primary(&mut self) {
        if self.modes.alternate_screen {
            self.swap_screens();
        }
    }

    /// Shows the primary screen and frees the alternate one.
    pub(super) fn discard_alternate(&mut self) {
        self.show_primary();
        self.hidden = None;
        self.forget_alternate_keys();
    }

    pub(crate) fn resize(&mut self, size: Size) {
        if size == self.grid.size() {
            return;
        }
        if size.columns != self.grid.size().columns {
            self.cut_prompt(size.columns.into());
        }
        let (line, mut unused) = (self.cursor_line(), Position::default());
        let (primary, cursor, alternate, alternate_cursor) = match &mut self.hidden {
            Some(primary) if self.modes.alternate_screen => {
                (primary, &mut self.primary_cursor, Some(&mut self.grid), &mut self.cursor)
            }
            alternate => (&mut self.grid, &mut self.cursor, alternate.as_mut(), &mut unused),
        };
        // Mode 1049 saves the cursor where it leaves the primary screen, and returns it there.
        let saved_here = self.saved[0].position == *cursor;
        reflow(primary, &mut self.history, &mut self.tables, cursor, size);
        if saved_here {
            self.saved[0].position = *cursor;
        }
        if let Some(alternate) = alternate {
            alternate.crop(size, alternate_cursor);
        }
        self.mark.top += line - self.cursor_line();
        self.grid.touch_all(self.grid.version);
        self.region = 0..self.grid.height();
        self.tabs.widen(self.grid.columns());
        self.compact_tables();
    }

    fn swap_screens(&mut self) {
        let version = self.grid.version;
        let mut other = self.hidden.take().unwrap_or_else(|| Grid::new(self.grid.size(), version));
        other.touch_all(version);
        self.hidden = Some(std::mem::replace(&mut self.grid, other));
        self.modes.alternate_screen ^= true;
        self.choose_key_encoding();
    }
}
