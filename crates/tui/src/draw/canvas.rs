//! The outer screen as it is and as it should be, and the fewest bytes from one to the other.

use crossterm::terminal::{Clear, ClearType};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sessmux_inventory::Depth;
use sessmux_vt::{Size, Style};

use super::glyph::Glyph;
use super::writer::Writer;
use super::{Palette, put};

pub(crate) struct Canvas {
    size: Size,
    wanted: Vec<Vec<Glyph>>,
    shown: Vec<Vec<Glyph>>,
    touched: Vec<bool>,
    writer: Writer,
    is_cleared: bool,
    palette: Palette,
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
            palette: Palette::default(),
        }
    }

    /// Everything has to be painted again after this.
    pub(crate) fn set_palette(&mut self, palette: &Palette) {
        if self.palette != *palette {
            *self = Self { palette: palette.clone(), ..Self::new(self.size) };
            self.writer.depth = Some(palette.depth).filter(|depth| *depth != Depth::True);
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
        let palette = std::mem::take(&mut self.palette);
        for span in area.rows() {
            let mut wide = None;
            let glyphs = span.positions().map(|position| {
                let themed = || {
                    let glyph = Glyph::from(&buffer[position]);
                    Glyph { style: palette.apply(glyph.style), ..glyph }
                };
                let glyph = wide.take().map_or_else(themed, Glyph::second_half);
                wide = (glyph.width == 2).then_some(glyph.style);
                glyph
            });
            self.paint(span, glyphs);
        }
        self.palette = palette;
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
        self.writer.link_to(None, out);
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
        "⚠\u{fe0f} ",
        "👩\u{200d}👧",
        "🇩🇪",
        "👍🏽",
        "\x1b]8;;a:b\x07",
        "\x1b]8;;\x07",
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
        let bare = |mut cell: sessmux_vt::Cell| {
            // These are left out where they would do harm.
            cell.marks = cell.marks.trim_end_matches(['\u{200d}', '\u{fe0f}']);
            Glyph::from(cell)
        };
        cells.filter(|cell| cell.width > 0).map(bare).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_rule_of_width_moves_what_is_right_of_a_pane(
            frames in prop::collection::vec(prop::collection::vec(prop::sample::select(OUTPUT), 0..12), 1..12),
            // Other terminals, as what they make of a sequence.
            rules in prop::sample::subsequence(&[
                ("⚠\u{fe0f}", "宽"), ("👩\u{200d}👧", "宽"), ("👍🏽", "宽"), ("🇩", "宽"), ("🇪", "宽"), ("😀", "n"),
            ], 0..=6),
        ) {
            let (mut pane, mut outer) = (Terminal::new(Size::new(9, 3), 0), Terminal::new(Size::new(14, 3), 0));
            let (mut beside, mut canvas) = (Terminal::new(Size::new(5, 1), 0), Canvas::new(outer.size()));
            beside.feed("│a b".as_bytes());
            outer.feed(b"\x1b[?7l");
            Rect::new(9, 0, 5, 3).rows().for_each(|span| canvas.paint(span, beside.cells(0)));
            for frame in frames {
                pane.feed(frame.concat().as_bytes());
                Rect::new(0, 0, 9, 3).rows().for_each(|span| canvas.paint(span, pane.cells(span.y)));
                let mut bytes = Vec::new();
                canvas.flush(&mut bytes);
                let text = String::from_utf8(bytes).unwrap();
                outer.feed(rules.iter().fold(text, |text, (from, to)| text.replace(from, to)).as_bytes());
                for row in 0..3 {
                    prop_assert!(outer.cells(row).skip(9).eq(beside.cells(0)), "{}", outer.screen_text());
                }
            }
        }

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
