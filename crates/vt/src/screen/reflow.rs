//! Rewrapping the primary screen and its history for a new size.

use std::collections::VecDeque;

use super::row::Row;
use super::{Grid, History, Position, Slot, Tables};
use crate::Size;

/// Resizes `grid`, keeping `cursor` at the same place in the text.
pub(crate) fn reflow(
    grid: &mut Grid,
    history: &mut History,
    tables: &mut Tables,
    cursor: &mut Position,
    size: Size,
) {
    let (columns, height) = (usize::from(size.columns), usize::from(size.rows));
    let used = grid.used_height().max(cursor.row + 1);
    let was_full = used == grid.height();
    grid.rows.truncate(used);

    if columns != grid.columns {
        let mut wrapper =
            Wrapper { columns, current: Vec::new(), prompt: false, done: VecDeque::new() };
        wrapper.rewrap_history(history, tables);
        *cursor = wrapper.rewrap_screen(std::mem::take(&mut grid.rows), *cursor);
        grid.rows = wrapper.done;
        grid.columns = columns;
    }

    let excess = grid.rows.len().saturating_sub(height).min(cursor.row);
    grid.rows.drain(..excess).for_each(|row| history.push_reflowed(&row, tables));
    cursor.row -= excess;

    // A screen with room to spare may have been cleared, and old text should not return to it.
    while was_full && grid.rows.len() < height {
        let Some(row) = history.pop(tables) else { break };
        grid.rows.push_front(row);
        cursor.row += 1;
    }
    grid.rows.resize_with(height, Row::default);
    grid.rows.shrink_to_fit();
}

/// Pours rows of the old width into rows of the new.
struct Wrapper {
    columns: usize,
    current: Vec<Slot>,
    /// A prompt starts in `current`.
    prompt: bool,
    done: VecDeque<Row>,
}

impl Wrapper {
    /// A line that goes on from the history to the screen leaves its last part in `current`.
    fn rewrap_history(&mut self, history: &mut History, tables: &mut Tables) {
        // They serve one line at a time, or they would grow with the whole history.
        let mut passing = Tables::default();
        history.take().consume(|row| {
            // A row of one column may hold a wide character that now needs its second half.
            let fits = row.columns != 1 && usize::from(row.columns) <= self.columns;
            if fits && !row.wrapped && self.current.is_empty() {
                history.push_packed(row);
            } else {
                if self.current.is_empty() {
                    passing.clear();
                }
                self.pour(&row.unpack(&mut passing), None);
                self.done.drain(..).for_each(|row| history.push_reflowed(&row, &passing));
            }
        });
        self.current.iter_mut().for_each(|slot| tables.adopt(&passing, slot));
    }

    fn rewrap_screen(&mut self, rows: VecDeque<Row>, cursor: Position) -> Position {
        let mut moved = None;
        let last = rows.len() - 1;
        for (index, mut row) in rows.into_iter().enumerate() {
            let column = (index == cursor.row).then(|| cursor.next_column());
            row.pad(column.unwrap_or(0));
            row.wrapped &= index != last;
            moved = moved.or(self.pour(&row, column));
        }
        moved.unwrap_or_default()
    }

    /// Adds `row`, and returns where the column `cursor` of it ends up.
    fn pour(&mut self, row: &Row, cursor: Option<usize>) -> Option<Position> {
        let slots = &row.slots[..row.content().len().max(cursor.unwrap_or(0))];
        // Coloured blanks at the end of a line are cut at the edge, not wrapped.
        let text = slots.iter().rposition(|slot| row.wrapped || !slot.is_space());
        let must_keep = text.map_or(0, |last| last + 1).max(cursor.unwrap_or(0));

        if row.prompt && self.current.len() == self.columns {
            self.end_row(true);
        }
        self.prompt |= row.prompt;

        let (mut moved, mut column) = (None, 0);
        while let Some(&slot) = slots.get(column) {
            if column >= must_keep && self.current.len() == self.columns {
                break;
            }
            if !slot.is_spacer() {
                self.place(slot);
            }
            if cursor == Some(column) {
                let back = if slot.is_wide() { 2 } else { 1 };
                moved = Some(self.position(self.current.len().saturating_sub(back)));
            }
            column += 1;
            if cursor.is_none() && !slot.is_wide() {
                column += self.fill(&slots[column..]);
            }
        }
        let moved = cursor.map(|_| moved.unwrap_or(self.position(self.current.len())));
        if !row.wrapped {
            self.end_row(false);
        }
        moved
    }

    fn place(&mut self, slot: Slot) {
        let wide = slot.is_wide() && self.columns > 1;
        if self.current.len() + usize::from(wide) >= self.columns {
            self.end_row(true);
        }
        self.current.push(slot);
        if wide {
            self.current.push(slot.spacer());
        }
    }

    /// Copies as many whole characters as the current row has room for. Returns their columns.
    fn fill(&mut self, slots: &[Slot]) -> usize {
        let room = slots.len().min(self.columns - self.current.len());
        let count = room - usize::from(slots[..room].last().is_some_and(|slot| slot.is_wide()));
        self.current.extend_from_slice(&slots[..count]);
        count
    }

    fn position(&self, column: usize) -> Position {
        Position::before(column, self.done.len(), self.columns)
    }

    fn end_row(&mut self, wrapped: bool) {
        let prompt = std::mem::take(&mut self.prompt);
        self.done.push_back(Row { slots: self.current.clone(), wrapped, prompt, version: 0 });
        self.current.clear();
    }
}
