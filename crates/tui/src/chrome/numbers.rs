//! A number on each pane, to jump by.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Widget};
use sessmux_core::View;

use super::{rect, theme};

/// All have as many digits, so that none is the start of another.
pub(crate) fn digits(count: usize) -> usize {
    count.saturating_sub(1).to_string().len()
}

/// Returns the areas that they cover.
pub(super) fn draw(view: &View, room: Rect, buffer: &mut Buffer) -> Vec<Rect> {
    let digits = digits(view.tiles.len());
    let badges = view.tiles.iter().enumerate().map(|(number, tile)| {
        let inside = rect(tile.content).intersection(room);
        let margin = u16::from(inside.height >= 3 && inside.width >= 10);
        let (width, height) = (digits as u16 + 6 * margin, 1 + 2 * margin);
        let area = inside.centered(Constraint::Length(width), Constraint::Length(height));
        Clear.render(area, buffer);
        Paragraph::new(format!("{number:0digits$}"))
            .style(if tile.focused { theme::ACCENT } else { theme::NOTICE.bold() })
            .block(Block::new().padding(Padding::symmetric(3 * margin, margin)))
            .render(area, buffer);
        area
    });
    badges.collect()
}
