//! How a pane looks in copy mode.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use sessmux_core::PaneId;
use sessmux_vt::{Attributes, Cell, Color, Style, Underline};

use super::Copies;
use super::reader::Reader;
use super::selection::Extent;
use crate::chrome::theme;
use crate::draw::{Canvas, Keywords, Palette};

/// Of a line that is longer than the view, this many bytes on each side are searched for marks.
const MARGIN: usize = 4096;
/// And this many rows are searched for keywords.
const KEYWORD_MARGIN: usize = 16;
/// From the terminal's own palette, which suits its background.
const MATCH: Color = Color::Indexed(3);
const CURRENT_MATCH: Color = Color::Indexed(6);

impl Copies {
    /// If the pane is in copy mode, paints it and gives the place of its cursor.
    pub(crate) fn paint(
        &mut self,
        pane: PaneId,
        area: Rect,
        (palette, keywords): (&Palette, Option<&Keywords>),
        canvas: &mut Canvas,
    ) -> Option<Position> {
        let reader = self.readers.get_mut(&pane).filter(|_| !area.is_empty())?;
        reader.fit(area.width, area.height.into());
        let (matches, extent) = (reader.matches_in_view(), reader.extent());
        let (snapshot, shown) =
            (&reader.snapshot, reader.top..reader.top + usize::from(area.height));
        let margin = if keywords.is_some() { KEYWORD_MARGIN } else { 0 };
        let above = (0..shown.start).rev().take(margin).take_while(|&row| snapshot.wraps(row));
        let below = (shown.end - 1..).take(margin).take_while(|&row| snapshot.wraps(row));
        let rows = shown.start - above.count()..shown.end + below.count();
        let rows = Vec::from_iter(rows.map(|row| (row, snapshot.row(row))));
        for line in rows.chunk_by(|(row, _), _| snapshot.wraps(*row)) {
            let mut cells = Vec::from_iter(line.iter().flat_map(|(_, row)| row.cells()));
            let (first, width) = (line[0].0, snapshot.columns().into());
            keywords.inspect(|it| it.mark(&mut cells, width, snapshot.is_full_screen(first)));
            for (row, cells) in
                (first..).zip(cells.chunks(width)).filter(|it| shown.contains(&it.0))
            {
                let span = Rect { y: area.y + (row - shown.start) as u16, height: 1, ..area };
                reader.paint_row((row, cells), &matches, extent.as_ref(), palette, span, canvas);
            }
        }
        let column = reader.cursor.column.min(area.width - 1);
        let cursor =
            Position::new(area.x + column, area.y + (reader.cursor.row - reader.top) as u16);
        reader.paint_position(area, cursor, canvas);
        Some(cursor)
    }
}

impl Reader {
    fn matches_in_view(&self) -> Vec<Range<usize>> {
        let Some(found) = &self.found else { return Vec::new() };
        let (snapshot, text) = (&self.snapshot, self.snapshot.text());
        let (start, end) = (snapshot.span(self.top).start, snapshot.span(self.bottom()).end);
        let start =
            text.floor_char_boundary(snapshot.line(start).start.max(start.saturating_sub(MARGIN)));
        let end = text.floor_char_boundary(snapshot.line(end).end.min(end + MARGIN));
        found.search.matches(text, start..end).collect()
    }

    fn paint_row(
        &self,
        (row, cells): (usize, &[Cell]),
        matches: &[Range<usize>],
        extent: Option<&Extent>,
        palette: &Palette,
        span: Rect,
        canvas: &mut Canvas,
    ) {
        let stops = self.snapshot.stops(row);
        let (end, wraps) = (stops[stops.len() - 1].0, self.snapshot.wraps(row));
        let (selected, columns) = match extent {
            Some(Extent::Text(range)) => (range.clone(), 0..0),
            Some(Extent::Block { rows, columns }) if rows.contains(&row) => {
                (self.part_of_row(row, columns), columns.clone())
            }
            _ => (0..0, 0..0),
        };
        let current = self.found.as_ref().and_then(|found| found.current.as_ref());
        let marked = (0..=u16::MAX).zip(cells.iter().copied()).map(|(column, mut cell)| {
            // The cell just past the text stands for the line feed.
            let offset = (column < end || column == end && !wraps)
                .then(|| stops[stops.partition_point(|stop| stop.0 <= column) - 1].1);
            let found = offset.and_then(|at| {
                matches.get(matches.partition_point(|it| it.end <= at)).filter(|it| it.start <= at)
            });
            if offset.is_some_and(|at| selected.contains(&at)) || columns.contains(&column) {
                cell.style = selected_style(cell.style);
            } else if found.is_some() {
                cell.style = match_style(found == current, palette);
            }
            cell
        });
        canvas.paint(span, marked);
    }

    /// In the top right corner, unless the cursor is there.
    fn paint_position(&self, area: Rect, cursor: Position, canvas: &mut Canvas) {
        let text = format!("[{}/{}]", self.last_top() - self.top, self.last_top());
        let Some(left) = area.width.checked_sub(text.len() as u16) else { return };
        let corner = Rect::new(area.x + left, area.y, text.len() as u16, 1);
        if !corner.contains(cursor) {
            let mut buffer = Buffer::empty(corner);
            buffer.set_string(corner.x, corner.y, text, theme::NOTICE);
            canvas.paint_widgets(&buffer, corner);
        }
    }
}

fn selected_style(own: Style) -> Style {
    match own.attributes.contains(Attributes::REVERSE) {
        true => Style { underline: Underline::Single, ..Style::default() },
        false => Style { attributes: Attributes::REVERSE, ..Style::default() },
    }
}

fn match_style(is_current: bool, palette: &Palette) -> Style {
    let (foreground, weight) =
        if is_current { (CURRENT_MATCH, Attributes::BOLD) } else { (MATCH, Attributes::NONE) };
    let foreground = if palette.is_mono() { Color::Default } else { foreground };
    let attributes = Attributes::REVERSE | weight;
    Style { foreground, attributes, underline: Underline::Single, ..Style::default() }
}
