//! The list of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget};

use super::frame::frame;
use super::hints::shorten;
use super::theme;
use crate::bindings::{Binding, Bindings};

const KEYS: usize = 10;
const COLUMN: u16 = 39;

/// Returns the area that it covers.
pub(super) fn draw(bindings: &Bindings, scroll: usize, room: Rect, buffer: &mut Buffer) -> Rect {
    let across = (room.width.saturating_sub(2) / COLUMN).clamp(1, 3);
    let tallest = usize::from(room.height.saturating_sub(2)).max(1);
    // As short as still fits one page, so that the columns are about even.
    let mut heights = (tallest.min(16)..=tallest).map(|height| columns(bindings, height));
    let columns = heights.find(|it| it.len() <= across.into());
    let columns = columns.unwrap_or_else(|| self::columns(bindings, tallest));
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0) as u16;
    let pages = columns.len().div_ceil(across.into());
    let area = room.centered(Constraint::Length(across * COLUMN + 2), Constraint::Length(rows + 2));
    let more = format!("page {}/{pages}", scroll % pages + 1);
    let keys = [("Space", more.as_str()), ("q", "close")];
    Clear.render(area, buffer);
    frame(
        &format!("Press {}, then", bindings.prefix),
        &keys[usize::from(pages == 1)..],
        area.width,
    )
    .render(area, buffer);
    let inside = area.inner(Margin::new(1, 1));
    let shown = columns.into_iter().skip(scroll % pages * usize::from(across));
    for (index, lines) in (0..across).zip(shown) {
        let place = Rect { x: inside.x + index * COLUMN, width: COLUMN, ..inside };
        Paragraph::new(lines).render(place.intersection(inside), buffer);
    }
    area
}

/// A section is broken only if no column could hold it whole.
fn columns(bindings: &Bindings, height: usize) -> Vec<Vec<Line<'static>>> {
    let mut columns: Vec<Vec<Line>> = Vec::new();
    for section in bindings.all.chunk_by(|one, next| one.section == next.section) {
        let heading = Line::styled(format!(" {}", section[0].section), Style::new().bold());
        let rows = section.chunk_by(|one, next| one.description == next.description).map(row);
        let lines = Vec::from_iter([heading].into_iter().chain(rows));
        match columns.last_mut() {
            Some(last) if last.len() + 1 + lines.len() <= height => {
                last.extend([Line::default()].into_iter().chain(lines))
            }
            _ => columns.extend(lines.chunks(height).map(<[_]>::to_vec)),
        }
    }
    columns
}

fn row(group: &[Binding]) -> Line<'static> {
    let mut keys = Vec::from_iter(group.iter().map(|binding| binding.key.to_string()));
    // A long row names its keys with modifiers in its text.
    keys.retain(|key| group.len() < 6 || !key.contains('-'));
    let keys = keys.join(" ");
    let keys = keys
        .replace("0 1 2 3 4 5 6 7 8 9", "0-9")
        .replace("h Left j Down k Up l Right", "←↓↑→ hjkl");
    Line::from_iter([
        Span::styled(format!("{keys:>KEYS$} "), theme::FOCUS.bold()),
        Span::raw(shorten(&group[0].description, usize::from(COLUMN) - KEYS - 2)),
    ])
}
