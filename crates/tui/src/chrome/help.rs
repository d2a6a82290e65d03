//! The list of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph, Widget};

use super::theme;
use crate::bindings::Bindings;

const KEYS: usize = 10;
const DESCRIPTION: usize = 26;
const COLUMN: usize = KEYS + DESCRIPTION + 1;

/// Returns the area that it covers.
pub(super) fn draw(bindings: &Bindings, scroll: usize, room: Rect, buffer: &mut Buffer) -> Rect {
    let entries = entries(bindings);
    let columns = if usize::from(room.width) >= 2 * COLUMN + 4 { 2 } else { 1 };
    let rows = entries.len().div_ceil(columns);
    let line = |row: usize| {
        Line::from_iter(entries.iter().skip(row).step_by(rows).flat_map(|(keys, description)| {
            let keys = Span::styled(format!("{keys:>KEYS$} "), theme::FOCUS.bold());
            [keys, Span::raw(format!("{description:DESCRIPTION$.DESCRIPTION$}"))]
        }))
    };
    let area = room.centered(
        Constraint::Length((columns * COLUMN + 4) as u16),
        Constraint::Length(rows as u16 + 4),
    );
    let unseen = (rows + 4).saturating_sub(area.height.into());
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::FOCUS)
        .padding(Padding::uniform(1))
        .title(Span::styled(format!(" Press {}, then ", bindings.prefix), theme::ACCENT))
        .title_bottom(
            Line::raw(if unseen > 0 { " Space: more, q: close " } else { " q: close " })
                .right_aligned(),
        );
    let page = usize::from(area.height.saturating_sub(4)).max(1);
    let first = (scroll % (unseen.div_ceil(page) + 1) * page).min(unseen);
    Clear.render(area, buffer);
    Paragraph::new(Vec::from_iter((first..rows).map(line))).block(block).render(area, buffer);
    area
}

fn entries(bindings: &Bindings) -> Vec<(String, &str)> {
    let groups = bindings.all.chunk_by(|one, next| one.description == next.description);
    let entries = groups.map(|group| {
        let keys =
            group.iter().map(|binding| binding.key.to_string()).collect::<Vec<_>>().join(" ");
        let keys = keys
            .replace("0 1 2 3 4 5 6 7 8 9", "0-9")
            .replace("h Left j Down k Up l Right", "←↓↑→ hjkl");
        (keys, group[0].description.as_str())
    });
    entries.collect()
}
