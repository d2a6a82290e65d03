//! The box around what covers the panes.

use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};

use super::hints::hints;
use super::theme;

/// A box that is `width` wide, with as many of its keys at its foot as fit.
pub(crate) fn frame(title: &str, keys: &[(&str, &str)], width: u16) -> Block<'static> {
    styled_frame(title, keys, width, (theme::FOCUS, theme::ACCENT))
}

/// The same, with other styles for its lines and its title.
pub(crate) fn styled_frame(
    title: &str,
    keys: &[(&str, &str)],
    width: u16,
    (lines, heading): (Style, Style),
) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(lines)
        .title(Span::styled(format!(" {title} "), heading))
        .title_bottom(hints(keys, width.saturating_sub(2).into()).right_aligned())
}
