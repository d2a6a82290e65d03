//! Erasing, inserting, deleting and scrolling. New blanks take the pen's background.

use std::ops::Range;

use super::Emulator;
use crate::screen::{Slot, StyleId};

impl Emulator {
    /// Erase in Display.
    pub(super) fn ed(&mut self, which: u16) {
        let (row, height) = (self.cursor.row, self.grid.height());
        match which {
            0 => {
                self.el(0);
                self.grid.clear(row + 1..height, self.pen.blank);
                if self.cursor.next_column() == 0 {
                    self.end_line_above(row);
                    if row == 0 {
                        self.mark_top();
                    }
                }
            }
            1 => {
                self.grid.clear(0..row, self.pen.blank);
                self.el(1);
                self.end_line_above(0);
            }
            2 => {
                self.keep_in_history(self.grid.used_height());
                self.fill_screen(self.pen.blank);
            }
            3 => drop(self.history.take()),
            _ => {}
        }
    }

    /// Erase in Line. With a wrap pending, the cursor counts as past the last character, which
    /// `grep --color` would otherwise erase from each full row.
    pub(super) fn el(&mut self, which: u16) {
        match which {
            0 => self.erase(self.cursor.next_column()..self.grid.columns()),
            1 => self.erase(0..self.cursor.column + 1),
            2 => self.erase(0..self.grid.columns()),
            _ => {}
        }
    }

    /// Erase Characters.
    pub(super) fn ech(&mut self, count: usize) {
        self.cursor.pending_wrap = false;
        self.erase(self.cursor.column..(self.cursor.column + count).min(self.grid.columns()));
    }

    /// Insert Characters.
    pub(super) fn ich(&mut self, count: usize) {
        let columns = self.grid.columns();
        self.cursor.pending_wrap = false;
        self.grid.row_mut(self.cursor.row).insert(
            self.cursor.column,
            count,
            self.pen.blank,
            columns,
        );
    }

    /// Delete Characters.
    pub(super) fn dch(&mut self, count: usize) {
        let columns = self.grid.columns();
        self.cursor.pending_wrap = false;
        self.grid.row_mut(self.cursor.row).delete(
            self.cursor.column,
            count,
            self.pen.blank,
            columns,
        );
    }

    /// Insert Lines.
    pub(super) fn il(&mut self, count: usize) {
        if let Some(rows) = self.begin_line_edit() {
            self.grid.scroll_down(rows.clone(), count.min(rows.len()), self.pen.blank);
        }
    }

    /// Delete Lines.
    pub(super) fn dl(&mut self, count: usize) {
        if let Some(rows) = self.begin_line_edit() {
            self.grid.scroll_up(rows.clone(), count.min(rows.len()), self.pen.blank);
        }
    }

    /// Scroll Up. Rows that leave by the top of the primary screen go to the history.
    #[inline]
    pub(super) fn su(&mut self, count: usize) {
        let count = count.min(self.region.len());
        match self.region.start {
            0 => self.keep_in_history(count),
            top => self.end_line_above(top),
        }
        self.grid.scroll_up(self.region.clone(), count, self.pen.blank);
    }

    /// Scroll Down.
    pub(super) fn sd(&mut self, count: usize) {
        self.end_line_above(self.region.start);
        self.grid.scroll_down(self.region.clone(), count.min(self.region.len()), self.pen.blank);
    }

    /// Screen Alignment Pattern. The cursor stays, as it does in Alacritty.
    pub(super) fn decaln(&mut self) {
        self.fill_screen(Slot::narrow('E', StyleId::DEFAULT));
    }

    pub(super) fn fill_screen(&mut self, slot: Slot) {
        self.grid.clear(0..self.grid.height(), slot);
        self.mark_top();
        self.end_line_above(0);
    }

    /// Copies the top `count` rows to the history, if the primary screen is showing.
    #[inline]
    pub(super) fn keep_in_history(&mut self, count: usize) {
        if !self.modes.alternate_screen {
            for row in (0..count).map(|row| self.grid.row(row)) {
                self.history.push(row, &self.tables);
                self.mark.top += i64::from(!row.wrapped);
            }
        }
    }

    /// Stops a reflow from joining `row`, whose text is being replaced, to the row above.
    pub(super) fn end_line_above(&mut self, row: usize) {
        match row.checked_sub(1) {
            Some(above) if self.grid.row(above).wrapped => self.grid.row_mut(above).wrapped = false,
            None if !self.modes.alternate_screen => self.history.end_line(),
            _ => {}
        }
    }

    /// The rows that IL and DL move, if the cursor is within the margins.
    fn begin_line_edit(&mut self) -> Option<Range<usize>> {
        self.region.contains(&self.cursor.row).then(|| {
            self.cha(0);
            self.end_line_above(self.cursor.row);
            self.cursor.row..self.region.end
        })
    }

    fn erase(&mut self, range: Range<usize>) {
        let columns = self.grid.columns();
        let row = self.grid.row_mut(self.cursor.row);
        // A shell may mark its prompt first, and then clear the row for it.
        row.prompt &= range.len() < columns || self.prompt.is_open();
        row.erase(range, self.pen.blank, columns);
    }
}
