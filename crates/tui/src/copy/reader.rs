//! One pane in copy mode: its snapshot, the part of it that shows, and the cursor.

use std::sync::{Arc, Weak};

use sessmux_core::Session;
use sessmux_vt::{Point, Snapshot};

use super::find::{Found, Prompt};
use super::keys::Seek;
use super::selection::{Selection, Shape};
use super::unblocked;

/// What a row is taken to hold, before its text is known.
const ROW_BYTES: usize = 80;
/// A narrower pane shows the start of each row, as it does outside copy mode.
const NARROWEST: u16 = 10;

pub(super) struct Reader {
    pub(super) session: Weak<Session>,
    pub(super) snapshot: Snapshot,
    pub(super) is_vi: bool,
    /// The first row that shows.
    pub(super) top: usize,
    pub(super) height: usize,
    pub(super) cursor: Point,
    /// The column that moving up and down aims for.
    pub(super) goal: u16,
    pub(super) selection: Option<Selection>,
    pub(super) found: Option<Found>,
    pub(super) prompt: Option<Prompt>,
    /// The number that has been typed for the next key.
    pub(super) count: Option<usize>,
    /// The next key is the character to go to.
    pub(super) seeking: Option<Seek>,
    pub(super) last_seek: Option<(Seek, char)>,
    /// An offset to come back to.
    pub(super) mark: Option<usize>,
    /// The wheel began it.
    pub(super) leaves_at_bottom: bool,
}

pub(super) fn snapshot(session: &Session, most_rows: usize) -> Snapshot {
    let rows = session.terminal().history_len().min(most_rows);
    unblocked(rows * ROW_BYTES, || session.terminal().snapshot(most_rows))
}

impl Reader {
    pub(super) fn of(session: &Arc<Session>, is_vi: bool) -> Self {
        Self::new(session, snapshot(session, usize::MAX), is_vi)
    }

    pub(super) fn new(session: &Arc<Session>, snapshot: Snapshot, is_vi: bool) -> Self {
        let height = session.terminal().size().rows.into();
        Self {
            session: Arc::downgrade(session),
            is_vi,
            top: snapshot.last_top(height).min(snapshot.cursor().row),
            height,
            cursor: snapshot.cursor(),
            goal: snapshot.cursor().column,
            selection: None,
            found: None,
            prompt: None,
            count: None,
            seeking: None,
            last_seek: None,
            mark: None,
            leaves_at_bottom: false,
            snapshot,
        }
    }

    /// Starts again at the bottom of what the pane holds now, with the same pattern.
    pub(super) fn refresh(&mut self) {
        let Some(session) = self.session.upgrade() else { return };
        let found = self.found.take();
        *self = Self::of(&session, self.is_vi);
        self.found = found.and_then(|old| Found::new(&old.pattern, old.backward, &self.snapshot));
    }

    /// Follows a resize. The cursor and the selection stay on their text.
    pub(super) fn fit(&mut self, columns: u16, height: usize) {
        let columns = columns.max(NARROWEST);
        if (columns, height) == (self.snapshot.columns(), self.height) {
            return;
        }
        let (above, was_at_bottom) = (self.cursor.row - self.top, self.top == self.last_top());
        if columns != self.snapshot.columns() {
            let cursor = self.offset();
            let anchor = self.selection.map(|selection| self.snapshot.offset(selection.anchor));
            let lost = unblocked(self.snapshot.text().len(), || self.snapshot.rewrap(columns));
            if lost > 0 {
                (self.found, self.prompt, self.mark) = (None, None, None);
            }
            self.cursor = self.snapshot.point(cursor.saturating_sub(lost));
            self.goal = self.cursor.column;
            if let Some((selection, anchor)) = self.selection.as_mut().zip(anchor) {
                selection.anchor = self.snapshot.point(anchor.saturating_sub(lost));
            }
        }
        self.height = height;
        let top = if was_at_bottom { usize::MAX } else { self.cursor.row.saturating_sub(above) };
        self.top = top.min(self.last_top());
        self.reveal();
    }

    pub(super) fn last_top(&self) -> usize {
        self.snapshot.last_top(self.height)
    }

    pub(super) fn last_row(&self) -> usize {
        self.snapshot.rows() - 1
    }

    /// The last row that shows.
    pub(super) fn bottom(&self) -> usize {
        (self.top + self.height - 1).min(self.last_row())
    }

    pub(super) fn offset(&self) -> usize {
        self.snapshot.offset(self.cursor)
    }

    /// Moves the view, and the cursor only as far as it has to.
    pub(super) fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
        let row = self.cursor.row.clamp(self.top, self.bottom());
        if row != self.cursor.row {
            self.go_to_row(row);
        }
    }

    /// Moves the view and the cursor together. At either end, the cursor goes on alone.
    pub(super) fn turn(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
        self.go_to_row(self.cursor.row.saturating_add_signed(rows));
    }

    /// Shows the next or the previous prompt at the top, with its output below.
    pub(super) fn go_to_prompt(&mut self, backward: bool) {
        let (row, is_prompt) = (self.cursor.row, |row: &usize| self.snapshot.starts_prompt(*row));
        let found = match backward {
            true => (0..row).rfind(is_prompt),
            false => (row + 1..self.snapshot.rows()).find(is_prompt),
        };
        if let Some(row) = found {
            self.top = row.min(self.last_top());
            self.go_to(self.snapshot.span(row).start);
        }
    }

    pub(super) fn centre(&mut self) {
        self.top = self.cursor.row.saturating_sub(self.height / 2).min(self.last_top());
    }

    pub(super) fn go_to_row(&mut self, row: usize) {
        self.place(Point { row: row.min(self.last_row()), column: self.goal });
    }

    pub(super) fn go_to(&mut self, offset: usize) {
        self.place(self.snapshot.point(offset));
        self.goal = self.cursor.column;
    }

    /// Like `go_to`, but what was out of sight comes to the middle, with its surroundings.
    pub(super) fn jump_to(&mut self, offset: usize) {
        let top = self.top;
        self.go_to(offset);
        if self.top != top {
            self.centre();
        }
    }

    /// Puts the cursor on the first cell of a character. Only a block may leave the text.
    pub(super) fn place(&mut self, point: Point) {
        let mut stops = self.snapshot.stops(point.row);
        let is_block = self.selection.is_some_and(|selection| selection.shape == Shape::Block);
        let column = if is_block && stops.last().is_some_and(|&(end, _)| point.column >= end) {
            point.column.min(self.snapshot.columns() - u16::from(self.is_vi))
        } else {
            if self.is_vi || self.snapshot.wraps(point.row) {
                stops.pop();
            }
            stops.iter().rfind(|&&(column, _)| column <= point.column).map_or(0, |stop| stop.0)
        };
        self.cursor = Point { column, ..point };
        self.reveal();
    }

    fn reveal(&mut self) {
        self.top =
            self.top.clamp((self.cursor.row + 1).saturating_sub(self.height), self.cursor.row);
    }
}
