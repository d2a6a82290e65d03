//! A copy of the history and the screen that stands still, for reading, selecting and searching.

use std::ops::Range;

use super::{Cell, Grid, History, Position, Tables, reflow};
use crate::Size;

/// A cell of a [`Snapshot`]. Points compare in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// Counted from the oldest.
    pub row: usize,
    /// Counted from 0.
    pub column: u16,
}

/// The rows of a terminal at one moment, and their text with wrapped lines joined.
///
/// A place is either a [`Point`] or a byte offset into [`text`](Self::text). Offsets stay the same
/// at any width.
pub struct Snapshot {
    rows: History,
    columns: u16,
    text: String,
    /// Where each row starts in `text`.
    starts: Vec<u32>,
    /// The first row of the screen, if that had room left below its text.
    screen_top: Option<usize>,
    cursor: Point,
    /// Where the alternate screen starts in `text`, if that was showing.
    alternate: Option<usize>,
}

/// One row of a [`Snapshot`], unpacked for drawing.
pub struct SnapshotRow {
    grid: Grid,
    tables: Tables,
}

impl SnapshotRow {
    /// One cell for each column.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.grid.cells(0, &self.tables)
    }
}

impl Snapshot {
    pub(crate) fn new(
        history: &History,
        history_rows: usize,
        (grid, tables): (&Grid, &Tables),
        cursor: Position,
        is_alternate: bool,
    ) -> Self {
        let mut rows = History::new(usize::MAX);
        history.visit(history_rows, |row| rows.push_packed(row));
        if is_alternate {
            rows.end_line();
        }
        let used = grid.used_height().max(cursor.row + 1);
        grid.rows().take(used).for_each(|row| rows.push_reflowed(row, tables));
        rows.end_line();
        let top = rows.len().saturating_sub(used);
        let mut snapshot = Self {
            columns: grid.size().columns,
            text: String::new(),
            starts: Vec::new(),
            screen_top: (used < grid.height()).then_some(top),
            cursor: Point {
                row: (top + cursor.row).min(rows.len() - 1),
                column: cursor.column as u16,
            },
            rows,
            alternate: None,
        };
        snapshot.join_rows();
        snapshot.alternate = is_alternate.then(|| snapshot.start(top));
        snapshot
    }

    fn join_rows(&mut self) {
        let mut length = 0;
        self.rows.visit(usize::MAX, |row| length += row.text.len() + 1);
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        text.reserve_exact(length);
        let mut starts = Vec::with_capacity(self.rows.len());
        self.rows.visit(usize::MAX, |row| {
            starts.push(text.len() as u32);
            text.push_str(row.text());
            if !row.wrapped {
                text.truncate(text.trim_end_matches(' ').len());
                let end = text.len() as u32;
                starts.iter_mut().rev().take_while(|at| **at > end).for_each(|at| *at = end);
                text.push('\n');
            }
        });
        (self.text, self.starts) = (text, starts);
    }

    /// Wraps the lines anew. Returns how many bytes the text has lost at its start, which is none
    /// unless the narrower rows pass the history's limit on memory.
    pub fn rewrap(&mut self, columns: u16) -> usize {
        let length = self.text.len();
        let size = Size::new(columns, 1);
        let (cursor, top) = (self.offset(self.cursor), self.screen_top.map(|row| self.start(row)));
        let mut nothing = Grid::new(Size::new(self.columns, 1), 0);
        let (mut tables, mut unused) = (Tables::default(), Position::default());
        reflow(&mut nothing, &mut self.rows, &mut tables, &mut unused, size);
        self.columns = size.columns;
        self.join_rows();
        let lost = length.saturating_sub(self.text.len());
        self.alternate = self.alternate.map(|offset| offset.saturating_sub(lost));
        let point = |offset: usize| self.point(offset.saturating_sub(lost));
        (self.cursor, self.screen_top) = (point(cursor), top.map(|at| point(at).row));
        lost
    }

    /// The number of rows, at least 1. Blank rows below the cursor are left out.
    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    /// The width that the lines are wrapped at.
    pub fn columns(&self) -> u16 {
        self.columns
    }

    /// Where the terminal's cursor was.
    pub fn cursor(&self) -> Point {
        self.cursor
    }

    /// The first row of a view of this height that shows what the screen did.
    pub fn last_top(&self, height: usize) -> usize {
        self.rows().saturating_sub(height.max(1)).max(self.screen_top.unwrap_or(0))
    }

    /// Every line, without trailing blanks and with a line feed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A row past the last is blank.
    pub fn row(&self, row: usize) -> SnapshotRow {
        let (mut grid, mut tables) = (Grid::new(Size::new(self.columns, 1), 0), Tables::default());
        self.rows.read(row, |row| *grid.row_mut(0) = row.unpack(&mut tables));
        SnapshotRow { grid, tables }
    }

    /// Whether the line of this row goes on in the next.
    pub fn wraps(&self, row: usize) -> bool {
        self.rows.read(row, |row| row.wrapped) == Some(true)
    }

    /// Whether this row is of a full-screen program.
    pub fn is_full_screen(&self, row: usize) -> bool {
        self.alternate.is_some_and(|offset| self.start(row) >= offset)
    }

    /// Whether a shell has said, by OSC 133, that its prompt starts in this row.
    pub fn starts_prompt(&self, row: usize) -> bool {
        self.rows.read(row, |row| row.prompt) == Some(true)
    }

    /// The part of the text that is on this row, without a line feed.
    pub fn span(&self, row: usize) -> Range<usize> {
        let start = self.start(row);
        start..(self.start(row + 1) - usize::from(!self.wraps(row))).max(start)
    }

    /// The line around an offset, without its line feed.
    pub fn line(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.as_bytes().split_at(self.clamp(offset));
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        start..before.len() + memchr::memchr(b'\n', after).unwrap_or(0)
    }

    /// The offset of the character that covers a point, or else of the end of its row.
    pub fn offset(&self, point: Point) -> usize {
        let stops = self.stops(point.row);
        stops[stops.partition_point(|&(column, _)| column <= point.column) - 1].1
    }

    /// The first cell of the character at an offset. A line feed is just past its row's text.
    pub fn point(&self, offset: usize) -> Point {
        let offset = self.clamp(offset);
        let row = self.row_of(offset);
        let stops = self.stops(row);
        Point { row, column: stops[stops.partition_point(|&(_, at)| at <= offset) - 1].0 }
    }

    /// The row that holds an offset.
    pub fn row_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The offset after the character at this one, and after its marks.
    pub fn after(&self, offset: usize) -> usize {
        let offset = self.clamp(offset);
        let next = self.stops(self.row_of(offset)).into_iter().find(|&(_, at)| at > offset);
        next.map_or(offset + 1, |(_, at)| at)
    }

    /// The first column and the offset of each character of a row, and last those of its end.
    pub fn stops(&self, row: usize) -> Vec<(u16, usize)> {
        let span = self.span(row);
        if self.text[span.clone()].is_ascii() {
            return (span.start..=span.end).map(|at| ((at - span.start) as u16, at)).collect();
        }
        let SnapshotRow { grid, tables } = self.row(row);
        let slots = &grid.row(0).slots;
        let (mut stops, mut offset) = (Vec::new(), span.start);
        for (column, &slot) in (0..=u16::MAX).zip(slots).filter(|(_, slot)| !slot.is_spacer()) {
            stops.push((column, offset));
            if offset == span.end {
                return stops;
            }
            let (character, marks) = tables.text(slot);
            offset = (offset + character.len_utf8() + marks.len()).min(span.end);
        }
        stops.push((slots.len() as u16, span.end));
        stops
    }

    fn start(&self, row: usize) -> usize {
        self.starts.get(row).map_or(self.text.len(), |&start| start as usize)
    }

    fn clamp(&self, offset: usize) -> usize {
        self.text.floor_char_boundary(offset.min(self.text.len() - 1))
    }
}
