//! Putting characters on the screen.

use super::Emulator;
use crate::Size;
use crate::parser::utf8::{Decoded, decode};
use crate::screen::{Position, Slot, WIDTHS, width};

/// Enough to fill any row, and few enough that a short sequence cannot ask for much work.
const MAX_REPEAT: usize = Size::MAX.columns as usize;

impl Emulator {
    /// Prints a run of printable ASCII, as much of a row at a time as fits.
    #[inline]
    pub(crate) fn print_ascii(&mut self, mut text: &[u8]) {
        if self.settings.insert || !self.charsets.is_ascii() {
            for &byte in text {
                let character = self.charsets.translate(byte);
                self.print(character);
            }
            return;
        }
        self.last_printed = text.last().map(|&byte| char::from(byte));
        let (columns, style) = (self.grid.columns(), self.pen.id);
        while !text.is_empty() {
            if self.cursor.pending_wrap && self.settings.autowrap {
                self.wrap(columns);
            }
            let Position { column, row, .. } = self.cursor;
            let (now, later) = text.split_at(text.len().min(columns - column));
            let slots = now.iter().map(|&byte| Slot::narrow(char::from(byte), style));
            self.grid.row_mut(row).write(column, slots);
            self.cursor = Position::before(column + now.len(), row, columns);
            text = later;
        }
    }

    /// Prints the characters at the start of `bytes` that simply lengthen the cursor's row, and
    /// returns how many bytes they took. It only saves work; see the `wide` benchmark.
    #[inline]
    pub(crate) fn append_text(&mut self, bytes: &[u8]) -> usize {
        let (columns, style, row) = (self.grid.columns(), self.pen.id, self.cursor.row);
        if self.grid.row(row).slots.len() != self.cursor.next_column() || !self.charsets.is_ascii()
        {
            return 0;
        }
        let slots = &mut self.grid.row_mut(row).slots;
        let (widths, mut taken) = (&**WIDTHS, 0);
        while slots.len() + 2 <= columns {
            let Decoded::Character(character, length) = decode(&bytes[taken..]) else { break };
            let Some(&width @ 1..) = widths.get(character as usize) else { break };
            let slot = match width {
                2 => Slot::wide(character, style),
                _ => Slot::narrow(character, style),
            };
            // Adding two and cutting back is quicker than choosing.
            let end = slots.len() + usize::from(width);
            slots.extend_from_slice(&[slot, slot.spacer()]);
            slots.truncate(end);
            self.last_printed = Some(character);
            taken += length;
        }
        self.cursor = Position::before(slots.len(), row, columns);
        taken
    }

    /// Prints any character. A control character is dropped.
    pub(crate) fn print(&mut self, character: char) {
        let (slot, width) = match width(character) {
            None => return,
            Some(0) => return self.combine(character),
            Some(1) => (Slot::narrow(character, self.pen.id), 1),
            Some(_) => (Slot::wide(character, self.pen.id), self.grid.columns().min(2)),
        };
        self.last_printed = Some(character);
        let columns = self.grid.columns();
        if self.cursor.next_column() + width > columns {
            if self.settings.autowrap {
                self.wrap(self.cursor.next_column());
            } else if width == 2 {
                return;
            }
        }
        if self.settings.insert {
            self.ich(width);
        }
        let Position { column, row, .. } = self.cursor;
        self.grid.row_mut(row).write(column, [slot, slot.spacer()][..width].iter().copied());
        self.cursor = Position::before(column + width, row, columns);
    }

    /// Repeat the last character.
    pub(super) fn rep(&mut self, count: usize) {
        if let Some(character) = self.last_printed {
            (0..count.min(MAX_REPEAT)).for_each(|_| self.print(character));
        }
    }

    /// Continues on the next row. This one ends at `length`, which is a column short of the edge
    /// when a wide character did not fit.
    fn wrap(&mut self, length: usize) {
        let next = self.cursor.row + 1;
        let has_next = next == self.region.end || next < self.grid.height();
        let row = self.grid.row_mut(self.cursor.row);
        row.truncate(length);
        row.pad(length);
        row.wrapped = has_next;
        self.nel();
    }

    /// Adds a zero-width character to the cell before the cursor, if there is one.
    fn combine(&mut self, mark: char) {
        let Some(mut column) = self.cursor.next_column().checked_sub(1) else { return };
        self.make_room_in_tables();
        let row = self.grid.row_mut(self.cursor.row);
        row.pad(column + 1);
        column -= usize::from(row.slots[column].is_spacer());
        row.slots[column] = self.tables.add_mark(row.slots[column], mark);
    }
}
