//! A mark on one line, which follows it through scrolling and reflow.

use std::ops::Range;

use super::Emulator;
use crate::screen::Grid;

/// A line as the program wrote it, however it has wrapped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextLine {
    /// Without trailing blanks.
    pub text: String,
    /// The rows of the screen that it stands on. Those of the history count down from -1.
    pub rows: Range<i32>,
}

#[derive(Default)]
pub(super) struct Mark {
    /// The number of the line at the top of the primary screen.
    pub(super) top: i64,
    pub(super) line: Option<i64>,
}

fn lines_above(grid: &Grid, row: usize) -> i64 {
    grid.rows().take(row).filter(|row| !row.wrapped).count() as i64
}

impl Emulator {
    /// The number of the line that the primary screen's cursor is on.
    pub(super) fn cursor_line(&self) -> i64 {
        self.mark.top
            + match &self.hidden {
                Some(primary) if self.modes.alternate_screen => {
                    lines_above(primary, self.primary_cursor.row)
                }
                _ => lines_above(&self.grid, self.cursor.row),
            }
    }

    pub(crate) fn set_mark(&mut self, is_wanted: bool) {
        if !self.modes.alternate_screen {
            self.mark.line = is_wanted.then(|| self.cursor_line());
            if is_wanted {
                self.prompt.close();
            }
        }
    }

    /// What was above a cleared screen no longer counts.
    pub(super) fn mark_top(&mut self) {
        if !self.modes.alternate_screen {
            self.mark.line = self.mark.line.and(Some(self.mark.top));
        }
    }

    pub(crate) fn lines_since_mark(&self, most_history: usize) -> Vec<TextLine> {
        // Counted from the top of the screen.
        let first = match self.modes.alternate_screen {
            true => 0,
            false => self.mark.line.unwrap_or(i64::MAX).min(self.cursor_line()) - self.mark.top,
        };
        let mut line = 0;
        let above = self.history.count_back(most_history, |wrapped| {
            line -= i64::from(!wrapped);
            line >= first && !self.modes.alternate_screen
        });
        let (mut lines, mut is_open) = (Vec::<TextLine>::new(), false);
        let mut add = |row: i32, wrapped: bool, write: &dyn Fn(&mut String)| {
            if !std::mem::replace(&mut is_open, wrapped) {
                lines.push(TextLine { text: String::new(), rows: row..row });
            }
            let line = lines.last_mut().expect("one was begun");
            write(&mut line.text);
            line.rows.end = row + 1;
        };
        let mut index = -(above as i32);
        self.history.visit(above, |row| {
            add(index, row.wrapped, &|text| text.push_str(row.text()));
            index += 1;
        });
        let (mut line, height) = (0, self.grid.used_height().max(self.cursor.row + 1));
        for (index, row) in (0..).zip(self.grid.rows().take(height)) {
            if line >= first {
                add(index, row.wrapped, &|text| row.write_text(&self.tables, text));
            }
            line += i64::from(!row.wrapped);
        }
        lines.iter_mut().for_each(|line| line.text.truncate(line.text.trim_end_matches(' ').len()));
        lines
    }
}
