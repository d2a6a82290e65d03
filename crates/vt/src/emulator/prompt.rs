//! Where a shell's prompts are, which it may say by OSC 133, and what a resize does to them.

use std::ops::Range;

use super::Emulator;
use crate::screen::{Position, Row};

/// A prompt and its command take no more lines than this. Anything longer may be output.
const MAX_LINES: usize = 4;

/// What the shell draws again when the width changes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Redraw {
    /// No prompt is open.
    #[default]
    Unknown,
    /// The shell leaves it to the terminal.
    Nothing,
    LastLine,
    All,
}

#[derive(Default)]
pub(super) struct Prompt {
    redraw: Redraw,
    /// The shell says when a command starts, so its output is not taken for part of a prompt.
    marks_commands: bool,
    is_used: bool,
    /// The rows of the open prompt as they were before a resize cut them.
    pub(super) uncut: Vec<Row>,
    /// How many of them are above the cursor, until more output comes.
    above_cursor: Option<usize>,
}

impl Prompt {
    /// The user has pressed Enter, or a command has started.
    pub(super) fn close(&mut self) {
        (self.redraw, self.is_used, self.uncut) = (Redraw::Unknown, true, Vec::new());
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.redraw, Redraw::LastLine | Redraw::All)
    }
}

impl Emulator {
    pub(super) fn semantic_prompt(&mut self, text: &[u8]) {
        let mut parts = text.split(|&byte| byte == b';');
        let kind = parts.next().unwrap_or_default();
        let has = |option: &[u8]| parts.clone().any(|part| part == option);
        match kind {
            _ if self.modes.alternate_screen => {}
            // A continuation, or a prompt on the right.
            b"A" | b"P" if has(b"k=s") || has(b"k=c") || has(b"k=r") => {}
            b"A" | b"N" | b"P" => {
                self.grid.row_mut(self.cursor.row).prompt = true;
                if self.cursor.next_column() == 0 {
                    self.end_line_above(self.cursor.row);
                }
                self.prompt.uncut.clear();
                self.prompt.redraw = match (has(b"redraw=0"), has(b"redraw=last")) {
                    (true, _) => Redraw::Nothing,
                    (_, true) => Redraw::LastLine,
                    _ => Redraw::All,
                };
            }
            b"C" | b"D" => {
                self.prompt.close();
                self.prompt.marks_commands |= kind == b"C";
            }
            _ => {}
        }
    }

    /// Cuts an open prompt at the new width, so that the reflow leaves it as many rows. Its shell
    /// is about to go up by that many and draw it again, and would leave a copy of any others.
    pub(super) fn cut_prompt(&mut self, columns: usize) {
        let rows = self.still_cut_rows().or_else(|| self.redrawn_rows());
        let mut uncut = std::mem::take(&mut self.prompt.uncut).into_iter();
        self.prompt.above_cursor = rows.as_ref().map(|rows| self.cursor.row - rows.start);
        let Some(rows) = rows else { return };
        for index in rows {
            // Bash draws only its last line again, so the others must grow back.
            let whole = uncut.next().filter(|_| self.grid.row(index).is_as_reflowed());
            let row = self.grid.row_mut(index);
            let whole = whole.unwrap_or_else(|| row.clone());
            row.slots.clone_from(&whole.slots);
            row.truncate(columns);
            row.wrapped = whole.wrapped && whole.slots.len() == columns;
            self.prompt.uncut.push(whole);
        }
        let column = self.cursor.column.min(columns - 1);
        self.cursor = Position::before(column, self.cursor.row, columns);
    }

    /// What the last resize cut, if the shell has not answered it yet.
    fn still_cut_rows(&self) -> Option<Range<usize>> {
        let Self { prompt, grid, cursor, .. } = self;
        let first = cursor.row.checked_sub(prompt.above_cursor?)?;
        Some(first..grid.height().min(first + prompt.uncut.len())).filter(|rows| !rows.is_empty())
    }

    /// Output may move the cursor away from what was cut.
    pub(crate) fn let_go_of_cut(&mut self) {
        self.prompt.above_cursor = None;
    }

    fn redrawn_rows(&self) -> Option<Range<usize>> {
        let Self { grid, cursor, .. } = self;
        let below = (cursor.row..grid.height() - 1).take_while(|&row| grid.row(row).wrapped);
        Some(self.first_redrawn_row()?..cursor.row + below.count() + 1)
    }

    fn first_redrawn_row(&self) -> Option<usize> {
        let Self { prompt, grid, cursor, .. } = self;
        let line = grid.line_start(cursor.row);
        // The output of a background job leaves the cursor at the start of a line.
        if prompt.redraw == Redraw::Nothing
            || self.modes.alternate_screen
            || (line, 0) == (cursor.row, cursor.next_column())
        {
            return None;
        }
        if !prompt.is_open() || prompt.is_used && !prompt.marks_commands {
            // Line editors have this mode on while they read a line, and off while it runs.
            return self.modes.bracketed_paste.then_some(line);
        }
        let start = (0..=cursor.row).rfind(|&row| grid.row(row).prompt)?;
        let lines = (start..=cursor.row).filter(|&row| !grid.row(row).wrapped).count();
        match prompt.redraw {
            Redraw::LastLine => Some(line.max(start)),
            _ => (lines <= MAX_LINES.max(prompt.uncut.len())).then_some(start),
        }
    }
}
