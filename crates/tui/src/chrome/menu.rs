//! The menu of macros.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Scene, theme};
use crate::menu::Menu;

const WIDTH: u16 = 68;
const MOST_ROWS: usize = 14;

/// Returns the area that it covers, and the place of the cursor.
pub(super) fn draw(
    menu: &Menu,
    scene: &Scene,
    room: Rect,
    buffer: &mut Buffer,
) -> (Rect, Position) {
    let height = menu.all().len().min(MOST_ROWS) as u16 + 4;
    let area = room.centered(Constraint::Length(WIDTH), Constraint::Length(height));
    let focus =
        scene.view.tiles.iter().find(|tile| tile.focused).map_or("", |tile| tile.session.label());
    let (title, lines, style) = match scene.view.broadcast.filter(|broadcast| broadcast.active) {
        Some(broadcast) => (
            format!(" Play a macro on {} panes ", broadcast.receivers),
            theme::RECEIVER,
            theme::BROADCAST,
        ),
        None => (format!(" Play a macro on {focus} "), theme::FOCUS, theme::ACCENT),
    };
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(lines)
        .title(Span::styled(title, style))
        .title_bottom(Line::raw(" ↑↓ choose, Enter: play, Esc: close ").right_aligned());
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);

    let query = Line::from_iter([Span::styled(" > ", theme::FOCUS), Span::raw(&menu.query)]);
    let cursor = Position::new(inside.x + (query.width() as u16).min(inside.width), inside.y);
    let names = menu.all().iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(28);
    let first = (menu.selected + 3).saturating_sub(inside.height.into());
    let items = menu.shown().enumerate().skip(first).map(|(index, (name, about))| {
        let is_chosen = index == menu.selected;
        let padding = " ".repeat(names.saturating_sub(name.width()));
        let name = Span::styled(
            format!(" {} {name}{padding}  ", if is_chosen { '▸' } else { ' ' }),
            Style::new().bold(),
        );
        let line = Line::from_iter([
            name,
            Span::styled(about, if is_chosen { Style::new() } else { theme::QUIET }),
        ]);
        if is_chosen { line.style(theme::CURRENT_TAB) } else { line }
    });
    let none = menu.chosen().is_none().then(|| Line::styled("   No macro fits", theme::QUIET));
    for (line, row) in
        [query, Line::default()].into_iter().chain(items).chain(none).zip(inside.rows())
    {
        line.render(row, buffer);
    }
    (area, cursor)
}
