//! The public face of the emulator.

use std::sync::Arc;

use crate::emulator::Emulator;
use crate::parser::Parser;
use crate::{Attributes, Cell, Colors, Modes, ReportedFolder, Size, TextLine};

/// Where the cursor is and how it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cursor {
    /// Counted from 0.
    pub column: u16,
    /// Counted from 0.
    pub row: u16,
    /// Whether the program wants it drawn.
    pub visible: bool,
    /// The DECSCUSR number, 0 to 6. 0 is the user's own cursor.
    pub shape: u8,
}

/// A screen and its history, as a program's output has left them.
pub struct Terminal {
    parser: Parser,
    emulator: Emulator,
}

impl Terminal {
    /// A blank terminal that remembers `history_rows` rows after they scroll off.
    pub fn new(size: Size, history_rows: usize) -> Terminal {
        let size = Size::new(size.columns, size.rows);
        Terminal { parser: Parser::default(), emulator: Emulator::new(size, history_rows) }
    }

    /// Takes the program's next output. How the output is split into calls makes no difference.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.emulator.grid.version += 1;
        self.emulator.let_go_of_cut();
        self.parser.advance(&mut self.emulator, bytes);
    }

    /// Changes the size. The primary screen and the history reflow; the alternate screen is cropped.
    pub fn resize(&mut self, size: Size) {
        self.emulator.grid.version += 1;
        self.emulator.resize(Size::new(size.columns, size.rows));
    }

    /// Tidies up after a program that has gone: its last output stays, its modes do not, and the
    /// cursor goes to the start of a fresh line.
    pub fn abandon(&mut self) {
        self.emulator.grid.version += 1;
        self.parser = Parser::default();
        self.emulator.let_go_of_cut();
        self.emulator.abandon();
    }

    /// Forgets the history, whichever screen shows. A sequence that is half fed is not disturbed.
    pub fn clear_history(&mut self) {
        self.emulator.grid.version += 1;
        drop(self.emulator.history.take());
    }

    /// The current size.
    pub fn size(&self) -> Size {
        self.emulator.grid.size()
    }

    /// Removes and returns the answers to the program's queries, to be written to its input.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.emulator.replies)
    }

    /// Whether the bell rang since the last call.
    pub fn take_bell(&mut self) -> bool {
        std::mem::take(&mut self.emulator.bell)
    }

    /// Removes and returns what the program last gave the clipboard with OSC 52.
    pub fn take_copied(&mut self) -> Option<Vec<u8>> {
        self.emulator.copied.take()
    }

    /// The working folder that the program last reported.
    pub fn folder(&self) -> Option<&ReportedFolder> {
        self.emulator.folder.as_ref()
    }

    /// Sets the answers to queries for colours.
    pub fn set_colors(&mut self, colors: Arc<Colors>) {
        self.emulator.colors = Some(colors);
    }

    /// Whether `set_colors` has been called.
    pub fn has_colors(&self) -> bool {
        self.emulator.colors.is_some()
    }

    /// The title that the program set, free of control characters. Empty if there is none.
    pub fn title(&self) -> &str {
        self.emulator.title.current()
    }

    /// The cursor, which is always on the screen.
    pub fn cursor(&self) -> Cursor {
        let Emulator { cursor, settings, .. } = &self.emulator;
        Cursor {
            column: cursor.column as u16,
            row: cursor.row as u16,
            visible: settings.cursor_visible,
            shape: settings.cursor_shape,
        }
    }

    /// The modes that input encoding and drawing depend on.
    pub fn modes(&self) -> Modes {
        self.emulator.modes
    }

    /// The number of the synchronized update that is under way, if one is. It is never 0.
    /// Whoever draws must time it out.
    pub fn open_update(&self) -> Option<u64> {
        self.emulator.modes.synchronized.then_some(self.emulator.updates)
    }

    /// A number that grows with each feed and resize. It is never 0.
    pub fn version(&self) -> u64 {
        self.emulator.grid.version
    }

    /// Whether `row` may differ from what it was at `version`. Asking consumes nothing, so any
    /// number of viewers can each keep their own version. Every row has changed since version 0.
    pub fn row_changed_since(&self, row: u16, version: u64) -> bool {
        self.emulator.grid.changed_since(usize::from(row), version)
    }

    /// One cell for each column of `row`. A row below the screen is blank.
    pub fn cells(&self, row: u16) -> impl Iterator<Item = Cell<'_>> {
        let flip = if self.emulator.settings.reverse { Attributes::REVERSE.0 } else { 0 };
        self.emulator.grid.cells(usize::from(row), &self.emulator.tables).map(move |mut cell| {
            cell.style.attributes.0 ^= flip;
            cell
        })
    }

    /// Whether the line of `row` goes on in the next row.
    pub fn wraps(&self, row: u16) -> bool {
        row < self.size().rows - 1 && self.emulator.grid.row(row.into()).wrapped
    }

    /// The screen as text: a line for each row, without trailing blanks.
    pub fn screen_text(&self) -> String {
        let mut text = String::new();
        for row in self.emulator.grid.rows() {
            row.write_text(&self.emulator.tables, &mut text);
            end_line(&mut text);
        }
        text
    }

    /// The text before the cursor, from the start of its line as far as that is on the screen.
    pub fn text_before_cursor(&self) -> String {
        let Emulator { grid, cursor, tables, .. } = &self.emulator;
        let mut text = String::new();
        (grid.line_start(cursor.row)..cursor.row)
            .for_each(|row| grid.row(row).write_text(tables, &mut text));
        for cell in
            grid.cells(cursor.row, tables).take(cursor.next_column()).filter(|cell| cell.width > 0)
        {
            text.push(cell.character);
            text.push_str(cell.marks);
        }
        text
    }

    /// Puts the mark on the cursor's line, unless the alternate screen is showing. Clearing the
    /// screen moves it to the top, and [`abandon`](Self::abandon) removes it.
    pub fn mark_line(&mut self) {
        self.emulator.set_mark(true);
    }

    /// The lines from the mark on, with at most `history_rows` rows of the history. With no mark
    /// they start at the cursor's line, and the alternate screen is given whole.
    pub fn lines_since_mark(&self, history_rows: usize) -> Vec<TextLine> {
        self.emulator.lines_since_mark(history_rows)
    }

    /// The history, oldest row first, in the form of [`Terminal::screen_text`].
    pub fn history_text(&self) -> String {
        let mut text = String::new();
        self.emulator.history.visit(usize::MAX, |row| {
            text.push_str(row.text());
            end_line(&mut text);
        });
        text
    }

    /// A copy of the screen and of the newest `history_rows` rows of the history.
    pub fn snapshot(&self, history_rows: usize) -> crate::Snapshot {
        let Emulator { history, grid, tables, cursor, modes, .. } = &self.emulator;
        crate::Snapshot::new(history, history_rows, (grid, tables), *cursor, modes.alternate_screen)
    }

    /// The number of rows in the history.
    pub fn history_len(&self) -> usize {
        self.emulator.history.len()
    }

    /// Whether any of the history waits to be compressed.
    pub fn has_loose_history(&self) -> bool {
        self.emulator.history.has_loose_blocks()
    }

    /// Lets [`Terminal::compress_history`] have the rows that are in the history by now. A pause
    /// between the two spares it those that a flood drops anyway.
    pub fn age_history(&mut self) {
        self.emulator.history.age();
    }

    /// Compresses some 128 rows, and says whether any were due. Only the memory taken changes.
    pub fn compress_history(&mut self) -> bool {
        let was_due = self.emulator.history.compress_one();
        if was_due && !self.has_loose_history() {
            self.emulator.grid.shrink();
        }
        was_due
    }
}

impl std::fmt::Debug for Terminal {
    // The contents stay out, because a screen can show secrets.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Terminal").field("size", &self.size()).finish_non_exhaustive()
    }
}

fn end_line(text: &mut String) {
    text.truncate(text.trim_end_matches(' ').len());
    text.push('\n');
}
