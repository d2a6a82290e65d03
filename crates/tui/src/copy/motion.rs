//! Moving the cursor through the text.

use sessmux_vt::Point;

use super::keys::{Motion, Seek};
use super::reader::Reader;
use super::selection::Shape;
use super::words;

impl Reader {
    pub(super) fn repeat(&mut self, count: usize, step: impl Fn(&mut Self)) {
        for _ in 0..count {
            let before = self.cursor;
            step(self);
            if self.cursor == before {
                break;
            }
        }
    }

    pub(super) fn step(&mut self, motion: Motion) {
        let (at, row, text) = (self.offset(), self.cursor.row, self.snapshot.text());
        let is_block = self.selection.is_some_and(|selection| selection.shape == Shape::Block);
        let is_blank = |row: &usize| self.snapshot.span(*row).is_empty();
        let offset = match motion {
            Motion::Up => return self.go_to_row(row.saturating_sub(1)),
            Motion::Down => return self.go_to_row(row + 1),
            Motion::Left | Motion::Right if is_block => return self.step_in_row(motion),
            Motion::Left => at.saturating_sub(1),
            Motion::Right => {
                let next = self.snapshot.after(at);
                // In vi, the cursor rests on a line feed only where the line is empty.
                let skips =
                    self.is_vi && text[next..].starts_with('\n') && !text[at..].starts_with('\n');
                next + usize::from(skips)
            }
            Motion::LineStart => self.snapshot.line(at).start,
            Motion::Indentation => {
                let line = self.snapshot.line(at);
                line.end - text[line].trim_start().len()
            }
            Motion::LineEnd => {
                self.go_to(self.snapshot.line(at).end);
                return self.goal = u16::MAX;
            }
            Motion::NextWord(until) => words::next_start(text, at, until),
            Motion::WordEnd(until) if self.is_vi => {
                words::next_end(text, self.snapshot.after(at), until) - 1
            }
            Motion::WordEnd(until) => words::next_end(text, at, until),
            Motion::PreviousWord(until) => words::previous_start(text, at, until),
            Motion::PreviousParagraph => {
                let blank = (0..=row).rev().skip_while(is_blank).find(is_blank);
                self.snapshot.span(blank.unwrap_or(0)).start
            }
            Motion::NextParagraph => {
                let blank = (row..self.snapshot.rows()).skip_while(is_blank).find(is_blank);
                blank.map_or(text.len(), |row| self.snapshot.span(row).start)
            }
            Motion::Partner => words::partner(text, at..self.snapshot.line(at).end).unwrap_or(at),
            Motion::ViewTop => self.snapshot.span(self.top).start,
            Motion::ViewMiddle => self.snapshot.span(self.top.midpoint(self.bottom())).start,
            Motion::ViewBottom => self.snapshot.span(self.bottom()).start,
            Motion::Oldest => 0,
            Motion::Newest => {
                self.top = self.last_top();
                text.len()
            }
        };
        self.go_to(offset);
    }

    /// The edge of a block moves by cells, also beyond the text.
    fn step_in_row(&mut self, motion: Motion) {
        let Point { row, column } = self.cursor;
        let next = self.snapshot.stops(row).into_iter().map(|stop| stop.0).find(|&at| at > column);
        let column = match motion {
            Motion::Left => column.saturating_sub(1),
            _ => next.unwrap_or(column.saturating_add(1)),
        };
        self.place(Point { row, column });
        self.goal = self.cursor.column;
    }

    pub(super) fn seek(&mut self, Seek { backward, stops_short }: Seek, wanted: char) {
        let (at, text) = (self.offset(), self.snapshot.text());
        let line = self.snapshot.line(at);
        // Past the neighbour, or a repeat that stops short would never move.
        let found = if backward {
            let end =
                text.floor_char_boundary(at.saturating_sub(stops_short.into())).max(line.start);
            let found = text[line.start..end].rfind(wanted).map(|found| line.start + found);
            found.map(|found| if stops_short { self.snapshot.after(found) } else { found })
        } else {
            let next = self.snapshot.after(at);
            let start = if stops_short { self.snapshot.after(next) } else { next }.min(line.end);
            text[start..line.end].find(wanted).map(|found| start + found - usize::from(stops_short))
        };
        if let Some(found) = found {
            self.go_to(found);
        }
    }
}
