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
    /// Blanks up to here were written last, and so are meant.
    meant: usize,
    /// Where the screen's row starts, in a line that `less` has wrapped.
    margin: usize,
    /// The program has taken the cursor keys, as `less` does.
    has_keys: bool,
    is_inverse: bool,
    ends_inverse: bool,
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
        row[end.saturating_sub(1024).max(self.lines.margin).min(end)..end].iter().collect()
    }

    /// Whether the last line looks like the status of `less`, which can be any text.
    pub(super) fn shows_status(&self) -> bool {
        self.lines.has_keys && self.lines.ends_inverse && self.lines.row.len() > self.lines.margin
    }

    pub(super) fn remove_mark(&mut self) {
        let lines = &mut self.lines;
        lines.row.truncate(lines.margin);
        (lines.column, lines.meant) = (lines.margin, lines.margin);
        (lines.is_edited, lines.lost_mark) = (true, true);
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.lines.done.truncate(length);
    }

    /// `more` fills its last page with blank lines.
    pub(super) fn remove_padding(&mut self) {
        while !self.lines.has_keys && self.lines.done.ends_with("\n\n") {
            self.lines.done.pop();
        }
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
            Piece::Return if self.column == self.margin => self.meant = self.margin,
            Piece::Return => self.column = self.margin,
            // A blank and a backspace make the terminal wrap.
            Piece::Backspace if self.has_keys && self.is_after_last_blank() => {
                self.row.pop();
                (self.column, self.margin) = (self.row.len(), self.row.len());
            }
            Piece::Backspace => self.column = self.column.saturating_sub(1),
            Piece::Control { number, action } => match action {
                b'D' => self.column = self.column.saturating_sub(number.max(1)),
                b'C' => self.column = (self.column + number.max(1)).min(self.row.len().max(1024)),
                b'G' => self.column = number.clamp(1, 1024) - 1,
                b'K' | b'J' if number == 0 => self.row.truncate(self.column),
                b'K' => self.row.truncate(self.margin),
                b'h' | b'l' if number == 1 => self.has_keys = action == b'h',
                b'm' => self.is_inverse = number == 7,
                _ => {}
            },
        }
        if is_move {
            (self.meant, self.lost_mark) = (self.meant.min(self.column), false);
        }
    }

    fn is_after_last_blank(&self) -> bool {
        self.column == self.row.len() && self.row.last() == Some(&' ')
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
        self.column += 1;
        (self.meant, self.ends_inverse, self.lost_mark) = (self.column, self.is_inverse, false);
    }

    fn end_line(&mut self) {
        while self.is_edited && self.row.len() > self.meant && self.row.last() == Some(&' ') {
            self.row.pop();
        }
        // Some pagers leave their mark where it is, and go on below it.
        if !self.lost_mark {
            self.done.extend(self.row.drain(..).chain(['\n']));
        }
        (self.column, self.meant, self.margin) = (0, 0, 0);
        (self.is_edited, self.lost_mark) = (false, false);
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
        page.feed(format!("{erasure} b \r\n10%\r99%\r\nendsw# ").as_bytes());
        assert_eq!(page.into_text(4), "kept \n b \n99%\nend", "{erasure:?}");
    }
}
