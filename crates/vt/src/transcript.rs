//! Output as lines of plain text, each as it stood on the screen when the cursor left it.

use std::ops::RangeInclusive;

use crate::Size;
use crate::emulator::Emulator;
use crate::parser::{Effect, Parser};

/// The history is of no use once it has been looked at, and is dropped at this many rows.
const STALE_ROWS: usize = 32;
/// The most that is fed between two looks at the history, which has a row for each byte of it.
const PIECE: usize = 4096;
/// In place of a row's version, until the row changes again.
const GIVEN: u64 = u64::MAX;

/// Turns output into text, with overwriting and erasing done and wrapped rows joined.
pub struct Transcript {
    parser: Parser,
    emulator: Emulator,
    /// The start of a line has been written, and its end has not.
    is_mid_line: bool,
}

impl Transcript {
    /// For a program whose screen has this size.
    pub fn new(size: Size) -> Self {
        let emulator = Emulator::new(Size::new(size.columns, size.rows), 2 * PIECE);
        Self { parser: Parser::default(), emulator, is_mid_line: false }
    }

    /// Takes output, and adds the lines that it ends to `text`. A long line may come in parts.
    pub fn feed(&mut self, mut bytes: &[u8], text: &mut String) {
        self.write_start(text);
        while !bytes.is_empty() {
            let (length, effect) = self.parser.next_piece(&bytes[..bytes.len().min(PIECE)]);
            let (piece, rest) = bytes.split_at(length);
            let is_full_screen = self.emulator.modes.alternate_screen;
            // A full-screen program moves about all the time; only what it scrolls is worth having.
            let left = (effect == Effect::Moves && !is_full_screen).then(|| self.line());
            // A line editor goes down within a wrapped line by a line feed too.
            let row = self.emulator.grid.row(self.emulator.cursor.row);
            if effect == Effect::FeedsLine && !row.wrapped {
                self.give(self.line(), !is_full_screen, text);
            } else if effect == Effect::Scrolls && !is_full_screen {
                self.give(self.line(), false, text);
            }
            self.parser.advance(&mut self.emulator, piece);
            if let Some(line) = left.filter(|line| !line.contains(&self.emulator.cursor.row)) {
                self.give(line, false, text);
            }
            self.write_start(text);
            // With none left at the end, a resize has no old rows to bring back.
            if self.emulator.history.len() >= STALE_ROWS || rest.is_empty() {
                drop(self.emulator.history.take());
            }
            bytes = rest;
        }
        self.emulator.replies.clear();
        self.emulator.copied = None;
    }

    /// Follows the program's screen to a new size.
    pub fn resize(&mut self, size: Size) {
        self.emulator.resize(Size::new(size.columns, size.rows));
    }

    /// Adds the line that has not ended, and starts afresh.
    pub fn finish(&mut self, text: &mut String) {
        self.write_start(text);
        self.give(self.line(), false, text);
        *self = Self::new(self.emulator.grid.size());
    }

    /// The rows of the cursor's line.
    fn line(&self) -> RangeInclusive<usize> {
        let (grid, row) = (&self.emulator.grid, self.emulator.cursor.row);
        let below = (row..grid.height() - 1).take_while(|&row| grid.row(row).wrapped).count();
        grid.line_start(row)..=row + below
    }

    /// Writes a line, unless it was given before and has not changed since.
    fn give(&mut self, rows: RangeInclusive<usize>, keeps_blank: bool, text: &mut String) {
        let is_begun = std::mem::take(&mut self.is_mid_line);
        if !is_begun && rows.clone().all(|row| self.emulator.grid.row(row).version == GIVEN) {
            return;
        }
        let start = text.len();
        let Emulator { grid, tables, .. } = &mut self.emulator;
        rows.clone().for_each(|row| grid.row(row).write_text(tables, text));
        text.truncate(start + text[start..].trim_end_matches(' ').len());
        if text.len() > start {
            rows.for_each(|row| grid.row_mut(row).version = GIVEN);
        } else if !keeps_blank && !is_begun {
            return;
        }
        text.push('\n');
    }

    /// Writes what has scrolled off of the cursor's line. Any other was given when the cursor left.
    fn write_start(&mut self, text: &mut String) {
        let history = &self.emulator.history;
        if history.read(history.len().saturating_sub(1), |row| row.wrapped) != Some(true) {
            return;
        }
        if *self.line().start() == 0 && !self.emulator.modes.alternate_screen {
            let wrapped = history.count_back(usize::MAX, |wrapped| wrapped);
            history.visit(wrapped, |row| text.push_str(row.text()));
            self.is_mid_line = true;
        }
        self.emulator.history.end_line();
    }
}

impl std::fmt::Debug for Transcript {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Transcript").finish_non_exhaustive()
    }
}
