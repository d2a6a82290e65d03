//! Output as it would stand on a screen of endless width, once overwritten and erased.

use crate::matcher::{Piece, Scanner};

#[derive(Default)]
pub(super) struct Page {
    scanner: Scanner,
    lines: Lines,
}

#[derive(Default)]
struct Lines {
    done: String,
    row: Vec<char>,
    column: usize,
    /// Something of this row was overwritten, so its trailing blanks are left from that.
    is_edited: bool,
    /// A pager's mark was taken off this row, and nothing has been done on it since.
    lost_mark: bool,
}

impl Page {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        self.scanner.scan(bytes, &mut |piece| self.lines.apply(piece));
    }

    /// The lines that have ended.
    pub(super) fn done(&self) -> &str {
        &self.lines.done
    }

    /// The end of the line that has not: enough for any prompt.
    pub(super) fn last_line(&self) -> String {
        let row = &self.lines.row;
        let is_blank = |cells: &[char]| cells.iter().all(|cell| *cell == ' ');
        let column = self.lines.column.min(row.len());
        let end = if self.lines.is_edited && is_blank(&row[column..]) { column } else { row.len() };
        row[end.saturating_sub(1024)..end].iter().collect()
    }

    pub(super) fn remove_mark(&mut self) {
        let lines = &mut self.lines;
        lines.row.clear();
        (lines.column, lines.is_edited, lines.lost_mark) = (0, true, true);
    }

    /// All of it, without the last `prompt` characters.
    pub(super) fn into_text(mut self, prompt: usize) -> String {
        let Lines { done, row, column, .. } = &mut self.lines;
        done.extend(&row[..(*column).min(row.len()).saturating_sub(prompt)]);
        self.lines.done
    }
}

impl Lines {
    fn apply(&mut self, piece: Piece) {
        let is_move =
            !matches!(piece, Piece::Text(_) | Piece::Return | Piece::Control { action: b'm', .. });
        match piece {
            Piece::Text(text) => text.chars().for_each(|character| self.put(character)),
            Piece::Return => self.column = 0,
            Piece::Backspace => self.column = self.column.saturating_sub(1),
            Piece::Control { number, action } => match action {
                b'D' => self.column = self.column.saturating_sub(number.max(1)),
                b'C' => self.column = (self.column + number.max(1)).min(self.row.len().max(1024)),
                b'G' => self.column = number.clamp(1, 1024) - 1,
                b'K' | b'J' if number == 0 => self.row.truncate(self.column),
                b'K' => self.row.clear(),
                _ => {}
            },
        }
        self.lost_mark &= !is_move;
    }

    fn put(&mut self, character: char) {
        match character {
            '\n' => return self.end_line(),
            '\t' => {}
            _ if character.is_control() => return,
            _ => {}
        }
        if let Some(cell) = self.row.get_mut(self.column) {
            (*cell, self.is_edited) = (character, true);
        } else {
            self.row.resize(self.column, ' ');
            self.row.push(character);
        }
        (self.column, self.lost_mark) = (self.column + 1, false);
    }

    fn end_line(&mut self) {
        while self.is_edited && self.row.pop_if(|cell| *cell == ' ').is_some() {}
        // Some pagers leave their mark where it is, and go on below it.
        if !self.lost_mark {
            self.done.extend(self.row.drain(..).chain(['\n']));
        }
        (self.column, self.is_edited, self.lost_mark) = (0, false, false);
    }
}

#[test]
fn pager_marks_leave_no_trace_however_they_are_erased() {
    let blanks = " ".repeat(10);
    let backspaces = "\x08".repeat(10);
    for erasure in [
        format!("{backspaces}{blanks}{backspaces}"),
        format!("\x1b[10D{blanks}\x1b[10D"),
        format!("\r{blanks}\r"),
        "\r\x1b[K".into(),
        "\r\n".into(),
    ] {
        let mut page = Page::default();
        page.feed(b"kept \r\n\x1b[7m --More-- \x1b[m");
        assert_eq!(page.last_line(), " --More-- ");
        page.remove_mark();
        page.feed(format!("{erasure} b\r\n10%\r99%\r\nendsw# ").as_bytes());
        assert_eq!(page.into_text(4), "kept \n b\n99%\nend", "{erasure:?}");
    }
}
