//! The outer screen as it is and as it should be, and the fewest bytes from one to the other.

use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sessmux_vt::{Size, Style};

use super::glyph::Glyph;
use super::{pen, put};

/// Rewriting this many unchanged cells takes fewer bytes than moving the cursor past them.
const SHORT_GAP: usize = 4;

pub(crate) struct Canvas {
    size: Size,
    wanted: Vec<Vec<Glyph>>,
    shown: Vec<Vec<Glyph>>,
    touched: Vec<bool>,
    writer: Writer,
    is_cleared: bool,
}

#[derive(Default)]
struct Writer {
    pen: Style,
    /// Unknown after a glyph whose width terminals disagree on.
    cursor: Option<(u16, u16)>,
}

impl Canvas {
    pub(crate) fn new(size: Size) -> Self {
        let blank =
            vec![vec![Glyph::blank(Style::default()); size.columns.into()]; size.rows.into()];
        let touched = vec![false; size.rows.into()];
        Self {
            size,
            wanted: blank.clone(),
            shown: blank,
            touched,
            writer: Writer::default(),
            is_cleared: false,
        }
    }

    pub(crate) fn area(&self) -> Rect {
        Rect::new(0, 0, self.size.columns, self.size.rows)
    }

    /// Fills the first row of `span`, which lies inside the canvas.
    pub(crate) fn paint(&mut self, span: Rect, glyphs: impl Iterator<Item = impl Into<Glyph>>) {
        let row = usize::from(span.y);
        self.touched[row] = true;
        let cells = &mut self.wanted[row][span.left().into()..span.right().into()];
        cells.iter_mut().zip(glyphs).for_each(|(cell, glyph)| *cell = glyph.into());
    }

    /// Copies part of a buffer of widgets.
    pub(crate) fn paint_widgets(&mut self, buffer: &Buffer, area: Rect) {
        for span in area.rows() {
            let mut wide = None;
            let glyphs = span.positions().map(|position| {
                let glyph =
                    wide.take().map_or_else(|| Glyph::from(&buffer[position]), Glyph::second_half);
                wide = (glyph.width == 2).then_some(glyph.style);
                glyph
            });
            self.paint(span, glyphs);
        }
    }

    /// Appends what brings the outer screen up to date.
    pub(crate) fn flush(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.is_cleared, true) {
            out.extend(b"\x1b[m");
            put(out, Clear(ClearType::All));
        }
        for (row, touched) in (0..).zip(&mut self.touched) {
            if std::mem::take(touched) {
                let (wanted, shown) =
                    (&mut self.wanted[usize::from(row)], &mut self.shown[usize::from(row)]);
                mend_halves(wanted);
                self.writer.update_row(row, wanted, shown, out);
            }
        }
    }

    pub(crate) fn move_cursor(&mut self, column: u16, row: u16, out: &mut Vec<u8>) {
        self.writer.move_to(column, row, out);
    }
}

/// Blanks what is left of wide characters that an edge or an overlay has cut.
fn mend_halves(row: &mut [Glyph]) {
    let mut column = 0;
    while let Some(glyph) = row.get(column) {
        match glyph.width {
            1 => {}
            2 if row.get(column + 1).is_some_and(|next| next.width == 0) => column += 1,
            _ => row[column] = Glyph::blank(glyph.style),
        }
        column += 1;
    }
}

impl Writer {
    fn update_row(&mut self, row: u16, wanted: &[Glyph], shown: &mut [Glyph], out: &mut Vec<u8>) {
        let blank = Glyph::blank(Style::default());
        let end = wanted.iter().rposition(|glyph| *glyph != blank).map_or(0, |last| last + 1);
        let mut overdrawn = false;
        for (column, glyph) in wanted[..end].iter().enumerate() {
            if glyph.width != 0 && (overdrawn || *glyph != shown[column]) {
                self.reach(column, row, wanted, out);
                self.write(glyph, column as u16, row, out);
                // A terminal may draw it wider than we think, over the next cell.
                overdrawn = glyph.marks.is_some()
                    || glyph.character >= '\u{2000}' && !glyph.has_sure_width();
            }
            shown[column].clone_from(glyph);
        }
        if shown[end..].iter().any(|glyph| *glyph != blank) {
            self.move_to(end as u16, row, out);
            pen::change(&mut self.pen, Style::default(), out);
            put(out, Clear(ClearType::UntilNewLine));
            shown[end..].fill(blank);
        }
    }

    fn reach(&mut self, column: usize, row: u16, wanted: &[Glyph], out: &mut Vec<u8>) {
        let from = self.cursor.filter(|cursor| cursor.1 == row).map(|cursor| usize::from(cursor.0));
        let is_plain = |glyph: &Glyph| {
            glyph.character.is_ascii()
                && glyph.width == 1
                && glyph.marks.is_none()
                && glyph.style == self.pen
        };
        match from.and_then(|from| wanted.get(from..column)) {
            Some(gap) if gap.len() <= SHORT_GAP && gap.iter().all(is_plain) => {
                out.extend(gap.iter().map(|glyph| glyph.character as u8));
            }
            _ => self.move_to(column as u16, row, out),
        }
    }

    fn write(&mut self, glyph: &Glyph, column: u16, row: u16, out: &mut Vec<u8>) {
        pen::change(&mut self.pen, glyph.style, out);
        let is_sure = glyph.has_sure_width();
        if !is_sure && glyph.width == 2 {
            // A terminal may draw it narrower, and leave the second cell as it was.
            out.extend(b"  ");
            put(out, MoveTo(column, row));
        }
        out.extend(glyph.character.encode_utf8(&mut [0; 4]).as_bytes());
        out.extend(glyph.marks.as_deref().unwrap_or_default().as_bytes());
        self.cursor = is_sure.then_some((column + u16::from(glyph.width), row));
    }

    fn move_to(&mut self, column: u16, row: u16, out: &mut Vec<u8>) {
        if self.cursor.replace((column, row)) != Some((column, row)) {
            put(out, MoveTo(column, row));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use sessmux_vt::Terminal;

    use super::*;

    const OUTPUT: &[&str] = &[
        "a",
        "bcd ",
        "  ",
        "中",
        "😀",
        "e\u{301}",
        "⚠\u{fe0f}",
        "\r\n",
        "\x1b[H",
        "\x1b[2;3H",
        "\x1b[K",
        "\x1b[P",
        "\x1b[m",
        "\x1b[1;31m",
        "\x1b[48;2;1;2;3m",
        "\x1b[4:3;58;5;9m",
        "\x1b[7;95m",
    ];

    fn glyphs(terminal: &Terminal) -> Vec<Glyph> {
        let cells = (0..terminal.size().rows).flat_map(|row| terminal.cells(row));
        cells.filter(|cell| cell.width > 0).map(Glyph::from).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_frame_leaves_the_outer_screen_equal_to_the_pane(
            frames in prop::collection::vec(prop::collection::vec(prop::sample::select(OUTPUT), 0..12), 1..12),
        ) {
            let size = Size::new(9, 3);
            let (mut pane, mut outer) = (Terminal::new(size, 0), Terminal::new(size, 0));
            let mut canvas = Canvas::new(size);
            outer.feed(b"\x1b[?7l");
            for frame in frames {
                pane.feed(frame.concat().as_bytes());
                canvas.area().rows().for_each(|span| canvas.paint(span, pane.cells(span.y)));
                let mut bytes = Vec::new();
                canvas.flush(&mut bytes);
                outer.feed(&bytes);
                prop_assert_eq!(glyphs(&outer), glyphs(&pane));
            }
        }
    }
}
