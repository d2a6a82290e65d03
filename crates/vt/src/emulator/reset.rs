//! The soft and hard resets, and the one for a program that has gone.

use super::Emulator;
use super::cursor::TabStops;
use super::modes::Settings;
use crate::Modes;
use crate::screen::Slot;

impl Emulator {
    /// Soft Terminal Reset.
    pub(super) fn decstr(&mut self) {
        let Settings { newline, reverse, .. } = self.settings;
        self.settings = Settings { newline, reverse, ..Settings::default() };
        self.modes.application_cursor = false;
        self.modes.application_keypad = false;
        self.keyboard = Default::default();
        self.choose_key_encoding();
        self.region = 0..self.grid.height();
        self.pen = Default::default();
        self.charsets = Default::default();
        self.saved[usize::from(self.modes.alternate_screen)] = Default::default();
    }

    /// Reset to Initial State. The history is the user's, so it stays.
    pub(super) fn ris(&mut self) {
        self.discard_alternate();
        self.reset_all_but_text();
        self.title = Default::default();
        self.fill_screen(Slot::BLANK);
        self.move_to(0, 0);
    }

    pub(crate) fn abandon(&mut self) {
        let mut fresh_row = self.cursor.row;
        if self.modes.alternate_screen {
            self.show_primary();
            // An alternate screen with text on it takes the place of the primary one.
            if self.hidden.as_ref().is_some_and(|alternate| alternate.used_height() > 0) {
                self.ed(2);
                self.show_alternate();
                fresh_row = 0;
            } else {
                fresh_row = self.primary_cursor.row;
            }
        }
        self.hidden = None;
        self.reset_all_but_text();
        self.replies.clear();
        self.folder = None;
        self.set_mark(false);

        fresh_row = fresh_row.max(self.grid.used_height());
        self.end_line_above(fresh_row);
        if fresh_row == self.grid.height() {
            self.su(1);
        }
        self.move_to(fresh_row, 0);
    }

    fn reset_all_but_text(&mut self) {
        self.decstr();
        self.modes = Modes::default();
        self.settings = Settings::default();
        self.grid.touch_all(self.grid.version);
        self.saved = Default::default();
        self.tabs = TabStops::new(self.grid.columns());
        self.last_printed = None;
        self.prompt = Default::default();
    }
}
