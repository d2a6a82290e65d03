//! Moving the cursor: addressing, margins, tab stops, save and restore.

use super::Emulator;
use super::charset::Charsets;
use crate::Style;
use crate::screen::Position;

#[derive(Clone, Copy, Default)]
pub(super) struct SavedCursor {
    pub(super) position: Position,
    style: Style,
    charsets: Charsets,
    origin: bool,
}

pub(super) struct TabStops(Vec<bool>);

impl TabStops {
    pub(super) fn new(columns: usize) -> TabStops {
        let mut stops = TabStops(Vec::new());
        stops.widen(columns);
        stops
    }

    /// Stops beyond a narrower screen are kept for when it widens again.
    pub(super) fn widen(&mut self, columns: usize) {
        self.0.extend((self.0.len()..columns).map(|column| column % 8 == 0));
    }
}

impl Emulator {
    /// Goes to a place on the screen, or as near as the edges allow.
    #[inline]
    pub(super) fn move_to(&mut self, row: usize, column: usize) {
        self.cursor = Position {
            column: column.min(self.grid.columns() - 1),
            row: row.min(self.grid.height() - 1),
            pending_wrap: false,
        };
    }

    /// Cursor Position, counted from 0, and from the top margin in origin mode.
    pub(super) fn cup(&mut self, row: usize, column: usize) {
        if self.settings.origin {
            self.move_to((self.region.start + row).min(self.region.end - 1), column);
        } else {
            self.move_to(row, column);
        }
    }

    /// Cursor Horizontal Absolute.
    #[inline]
    pub(super) fn cha(&mut self, column: usize) {
        self.move_to(self.cursor.row, column);
    }

    /// Cursor Up, as far as the top margin.
    pub(super) fn cuu(&mut self, count: usize) {
        let top = if self.cursor.row >= self.region.start { self.region.start } else { 0 };
        self.move_to(self.cursor.row.saturating_sub(count).max(top), self.cursor.column);
    }

    /// Cursor Down, as far as the bottom margin.
    pub(super) fn cud(&mut self, count: usize) {
        let end = if self.cursor.row < self.region.end { self.region.end } else { usize::MAX };
        self.move_to((self.cursor.row + count).min(end - 1), self.cursor.column);
    }

    /// Cursor Forward.
    pub(super) fn cuf(&mut self, count: usize) {
        self.cha(self.cursor.column + count);
    }

    /// Cursor Backward.
    pub(super) fn cub(&mut self, count: usize) {
        self.cha(self.cursor.column.saturating_sub(count));
    }

    /// Cursor Next Line.
    pub(super) fn cnl(&mut self, count: usize) {
        self.cud(count);
        self.cha(0);
    }

    /// Cursor Preceding Line.
    pub(super) fn cpl(&mut self, count: usize) {
        self.cuu(count);
        self.cha(0);
    }

    /// Index: down a row, scrolling at the bottom margin.
    #[inline]
    pub(super) fn ind(&mut self) {
        let scrolls = self.cursor.row + 1 == self.region.end;
        if scrolls {
            self.su(1);
        }
        self.move_to(self.cursor.row + usize::from(!scrolls), self.cursor.column);
    }

    /// Reverse Index: up a row, scrolling at the top margin.
    pub(super) fn ri(&mut self) {
        if self.cursor.row == self.region.start {
            self.sd(1);
        }
        self.cuu(1);
    }

    /// Next Line.
    pub(super) fn nel(&mut self) {
        self.ind();
        self.cha(0);
    }

    /// Cursor Horizontal Tabulation. A pending wrap stays pending.
    pub(super) fn cht(&mut self, count: usize) {
        let last = self.grid.columns() - 1;
        let mut stops = (self.cursor.column + 1..last).filter(|&column| self.tabs.0[column]);
        self.cursor.column = stops.nth(count - 1).unwrap_or(last);
    }

    /// Cursor Backward Tabulation.
    pub(super) fn cbt(&mut self, count: usize) {
        let stop =
            (0..self.cursor.column).filter(|&column| self.tabs.0[column]).nth_back(count - 1);
        self.cha(stop.unwrap_or(0));
    }

    /// Horizontal Tab Set.
    pub(super) fn hts(&mut self) {
        self.tabs.0[self.cursor.column] = true;
    }

    /// Tab Clear.
    pub(super) fn tbc(&mut self, which: u16) {
        match which {
            0 => self.tabs.0[self.cursor.column] = false,
            3 => self.tabs.0.fill(false),
            _ => {}
        }
    }

    /// Set Top and Bottom Margins, counted from 1. A `bottom` of 0 is the last row.
    pub(super) fn decstbm(&mut self, top: usize, bottom: usize) {
        let height = self.grid.height();
        let bottom = if bottom == 0 { height } else { bottom.min(height) };
        if top < bottom {
            self.region = top - 1..bottom;
            self.cup(0, 0);
        }
    }

    /// Save Cursor.
    pub(super) fn decsc(&mut self) {
        self.saved[usize::from(self.modes.alternate_screen)] = SavedCursor {
            position: self.cursor,
            style: self.pen.style,
            charsets: self.charsets,
            origin: self.settings.origin,
        };
    }

    /// Restore Cursor.
    pub(super) fn decrc(&mut self) {
        let SavedCursor { position, style, charsets, origin } =
            self.saved[usize::from(self.modes.alternate_screen)];
        self.move_to(position.row, position.column);
        self.cursor.pending_wrap =
            position.pending_wrap && position.column + 1 == self.grid.columns();
        self.charsets = charsets;
        self.settings.origin = origin;
        self.set_style(style);
    }
}
