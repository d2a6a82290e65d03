//! One row of a screen.

use std::ops::Range;

use super::{Slot, Tables};

/// A row stores slots only as far as it has been written; the rest is blank. So an untouched row
/// owns no memory, and clearing one writes nothing.
#[derive(Clone, Default)]
pub(crate) struct Row {
    pub(crate) slots: Vec<Slot>,
    /// The text goes on in the next row, straight after the last slot.
    pub(crate) wrapped: bool,
    /// A shell's prompt starts in it.
    pub(crate) prompt: bool,
    pub(crate) version: u64,
}

impl Row {
    /// The slots that matter: those of a wrapped row, or all but the trailing blanks.
    #[inline]
    pub(super) fn content(&self) -> &[Slot] {
        if self.wrapped {
            return &self.slots;
        }
        let last = self.slots.iter().rposition(|&slot| slot != Slot::BLANK);
        &self.slots[..last.map_or(0, |last| last + 1)]
    }

    /// Whether nothing has touched it since the width last changed.
    pub(crate) fn is_as_reflowed(&self) -> bool {
        self.version == 0
    }

    pub(crate) fn write_text(&self, tables: &Tables, text: &mut String) {
        for &slot in self.slots.iter().filter(|slot| !slot.is_spacer()) {
            let (character, marks) = tables.text(slot);
            text.push(character);
            text.push_str(marks);
        }
    }

    /// Makes the row at least `length` slots long.
    #[inline]
    pub(crate) fn pad(&mut self, length: usize) {
        if self.slots.len() < length {
            self.slots.resize(length, Slot::BLANK);
        }
    }

    /// Overwrites from `column` on.
    #[inline]
    pub(crate) fn write(&mut self, column: usize, new: impl ExactSizeIterator<Item = Slot>) {
        if column == self.slots.len() {
            return self.slots.extend(new);
        }
        let end = column + new.len();
        self.separate(column);
        self.separate(end);
        self.pad(end);
        self.slots[column..end].iter_mut().zip(new).for_each(|(slot, new)| *slot = new);
    }

    /// Fills the whole row, which is `columns` wide, with `slot`.
    #[inline]
    pub(crate) fn clear(&mut self, slot: Slot, columns: usize) {
        self.slots.clear();
        (self.wrapped, self.prompt) = (false, false);
        if slot != Slot::BLANK {
            self.slots.resize(columns, slot);
        }
    }

    pub(crate) fn erase(&mut self, range: Range<usize>, blank: Slot, columns: usize) {
        if range.end == columns {
            self.wrapped = false;
            if blank == Slot::BLANK {
                return self.truncate(range.start);
            }
        }
        self.write(range.start, std::iter::repeat_n(blank, range.len()));
    }

    /// Opens a gap of `count` blanks at `column`. What passes the right edge is lost.
    pub(crate) fn insert(&mut self, column: usize, count: usize, blank: Slot, columns: usize) {
        let count = count.min(columns - column);
        self.separate(column);
        self.truncate(columns - count);
        self.pad(column);
        self.slots.splice(column..column, std::iter::repeat_n(blank, count));
    }

    /// Removes `count` slots at `column`. Blanks come in at the right edge.
    pub(crate) fn delete(&mut self, column: usize, count: usize, blank: Slot, columns: usize) {
        let count = count.min(columns - column);
        self.separate(column);
        self.separate(column + count);
        let length = self.slots.len();
        self.slots.drain(column.min(length)..(column + count).min(length));
        self.erase(columns - count..columns, blank, columns);
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.separate(length);
        self.slots.truncate(length);
    }

    /// Blanks a wide character that lies across the left edge of `column`, so that an edit on one
    /// side of that edge cannot leave half of it behind.
    #[inline]
    fn separate(&mut self, column: usize) {
        if let Some(slot) = self.slots.get(column).filter(|slot| slot.is_spacer()) {
            let blank = slot.blanked();
            self.slots[column - 1..=column].fill(blank);
        }
    }
}
