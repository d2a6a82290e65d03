//! The rows of one screen, and when each last changed.

use std::collections::VecDeque;
use std::ops::Range;

use super::row::Row;
use super::{Cell, Slot, Tables};
use crate::Size;

/// A place on the screen, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) column: usize,
    pub(crate) row: usize,
    /// The last column has just been written, and the next character belongs after it.
    pub(crate) pending_wrap: bool,
}

impl Position {
    /// The column where the next character belongs, which may be one past the edge.
    pub(crate) fn next_column(self) -> usize {
        self.column + usize::from(self.pending_wrap)
    }

    /// The inverse of [`Position::next_column`], in a row `columns` wide.
    #[inline]
    pub(crate) fn before(next_column: usize, row: usize, columns: usize) -> Position {
        Position { column: next_column.min(columns - 1), row, pending_wrap: next_column >= columns }
    }
}

pub(crate) struct Grid {
    /// A ring, so that scrolling moves no cells.
    pub(super) rows: VecDeque<Row>,
    pub(super) columns: usize,
    /// What changes are stamped with.
    pub(crate) version: u64,
    /// When every row last changed at once. It spares a scroll from stamping each of them.
    all_changed: u64,
}

impl Grid {
    pub(crate) fn new(size: Size, version: u64) -> Grid {
        let rows = (0..size.rows).map(|_| Row::default()).collect();
        Grid { rows, columns: usize::from(size.columns), version, all_changed: version }
    }

    pub(crate) fn size(&self) -> Size {
        Size { columns: self.columns as u16, rows: self.rows.len() as u16 }
    }

    #[inline]
    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub(crate) fn height(&self) -> usize {
        self.rows.len()
    }

    /// The number of rows down to the last that is not blank.
    pub(crate) fn used_height(&self) -> usize {
        self.rows.iter().rposition(|row| !row.content().is_empty()).map_or(0, |last| last + 1)
    }

    /// The first row of the line that `row` is part of, as far as that is on the screen.
    #[inline]
    pub(crate) fn line_start(&self, row: usize) -> usize {
        row - (0..row).rev().take_while(|&above| self.rows[above].wrapped).count()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter()
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &Row {
        &self.rows[row]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut Row {
        let row = &mut self.rows[row];
        row.version = self.version;
        row
    }

    /// Gives back the room that each row has kept for the longest line that it has held.
    pub(crate) fn shrink(&mut self) {
        self.rows.iter_mut().for_each(|row| row.slots = row.slots.to_vec());
    }

    /// Every slot, for changes that do not show.
    pub(crate) fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.rows.iter_mut().flat_map(|row| &mut row.slots)
    }

    pub(crate) fn cells<'a>(
        &'a self,
        row: usize,
        tables: &'a Tables,
    ) -> impl Iterator<Item = Cell<'a>> {
        let slots = self.rows.get(row).map_or(&[][..], |row| &row.slots);
        let cramped = self.columns == 1;
        (0..self.columns).map(move |column| {
            let slot = match slots.get(column) {
                // A single column keeps a wide character for a later resize, but cannot show it.
                Some(slot) if cramped && slot.is_wide() => slot.blanked(),
                Some(&slot) => slot,
                None => Slot::BLANK,
            };
            let (character, marks) = tables.text(slot);
            let width = 1 + u8::from(slot.is_wide()) - u8::from(slot.is_spacer());
            let (style, link) = (tables.style(slot.style()), tables.link(slot.style()));
            Cell { character, marks, width, style, link }
        })
    }

    pub(crate) fn changed_since(&self, row: usize, version: u64) -> bool {
        self.all_changed > version || self.rows.get(row).is_some_and(|row| row.version > version)
    }

    pub(crate) fn touch_all(&mut self, version: u64) {
        self.version = version;
        self.all_changed = version;
    }

    pub(crate) fn clear(&mut self, rows: Range<usize>, slot: Slot) {
        let columns = self.columns;
        rows.for_each(|row| self.row_mut(row).clear(slot, columns));
    }

    /// Moves the rows of `region` up by `count`, which is at most its height.
    #[inline]
    pub(crate) fn scroll_up(&mut self, region: Range<usize>, count: usize, blank: Slot) {
        if region.len() == self.rows.len() {
            self.rows.rotate_left(count);
        } else {
            self.rows.make_contiguous()[region.clone()].rotate_left(count);
        }
        self.clear(region.end - count..region.end, blank);
        self.touch(region);
    }

    /// Moves the rows of `region` down by `count`, which is at most its height.
    pub(crate) fn scroll_down(&mut self, region: Range<usize>, count: usize, blank: Slot) {
        self.rows.make_contiguous()[region.clone()].rotate_right(count);
        self.clear(region.start..region.start + count, blank);
        self.rows[region.end - 1].wrapped = false;
        self.touch(region);
    }

    /// Resizes without reflow, for a screen whose program will draw it again.
    pub(crate) fn crop(&mut self, size: Size, cursor: &mut Position) {
        let (columns, height) = (usize::from(size.columns), usize::from(size.rows));
        let above = (cursor.row + 1).saturating_sub(height);
        self.rows.drain(..above);
        self.rows.resize_with(height, Row::default);
        for row in &mut self.rows {
            match row.slots[..] {
                [slot] if slot.is_wide() && columns > 1 => row.slots.push(slot.spacer()),
                _ => row.truncate(columns),
            }
        }
        self.columns = columns;
        *cursor = Position::before(cursor.column.min(columns - 1), cursor.row - above, columns);
    }

    #[inline]
    fn touch(&mut self, region: Range<usize>) {
        if region.len() == self.rows.len() {
            self.all_changed = self.version;
        } else {
            self.rows.range_mut(region).for_each(|row| row.version = self.version);
        }
    }
}
