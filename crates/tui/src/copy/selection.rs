//! What is selected, and its text.

use std::ops::{Range, RangeInclusive};

use sessmux_vt::Point;

use super::reader::Reader;
use super::words;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Characters,
    Words,
    Lines,
    Block,
}

/// It reaches from its anchor to the cursor.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub(super) anchor: Point,
    pub(super) shape: Shape,
    /// Whether the character at its later end belongs to it, as in vi and not in Emacs.
    pub(super) is_inclusive: bool,
}

pub(super) enum Extent {
    Text(Range<usize>),
    Block { rows: RangeInclusive<usize>, columns: Range<u16> },
}

impl Reader {
    pub(super) fn select(&mut self, shape: Shape) {
        self.selection = Some(Selection { anchor: self.cursor, shape, is_inclusive: self.is_vi });
    }

    pub(super) fn extent(&self) -> Option<Extent> {
        let Selection { anchor, shape, is_inclusive } = self.selection?;
        let (first, last) = (anchor.min(self.cursor), anchor.max(self.cursor));
        let (snapshot, text) = (&self.snapshot, self.snapshot.text());
        let (start, end) = (snapshot.offset(first), snapshot.offset(last));
        Some(Extent::Text(match shape {
            // A line feed at the end would run the line when it is pasted.
            Shape::Characters if is_inclusive && !text[end..].starts_with('\n') => {
                start..snapshot.after(end)
            }
            Shape::Characters => start..end,
            Shape::Words => words::around(text, start).start..words::around(text, end).end,
            Shape::Lines => snapshot.line(start).start..snapshot.line(end).end + 1,
            Shape::Block => {
                let (left, right) = (first.column.min(last.column), first.column.max(last.column));
                let columns = left..right.saturating_add(is_inclusive.into());
                return Some(Extent::Block { rows: first.row..=last.row, columns });
            }
        }))
    }

    pub(super) fn selected_text(&self) -> Option<String> {
        let text = self.snapshot.text();
        Some(match self.extent()? {
            Extent::Text(range) => text[range].into(),
            Extent::Block { rows, columns } => super::unblocked(text.len(), || {
                let part = |row| text[self.part_of_row(row, &columns)].trim_end_matches(' ');
                rows.map(part).collect::<Vec<_>>().join("\n")
            }),
        })
    }

    /// The characters that have a cell in these columns.
    pub(super) fn part_of_row(&self, row: usize, columns: &Range<u16>) -> Range<usize> {
        let stops = self.snapshot.stops(row);
        let start = stops[stops.partition_point(|stop| stop.0 <= columns.start) - 1].1;
        let end = stops[stops.partition_point(|stop| stop.0 < columns.end).min(stops.len() - 1)].1;
        if columns.is_empty() { start..start } else { start..end }
    }
}
