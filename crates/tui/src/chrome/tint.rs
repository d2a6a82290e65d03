//! The colour of a host or group. It is always shown beside the focus and the broadcast, and never
//! in their place.

use ratatui::style::Style;
use ratatui::text::Span;
use sessmux_inventory::{Shade, Tint};

use super::hints::shorten;
use crate::draw::{ink_on, widget_color};

/// Stands before a tab or a row.
pub(crate) const BAR: &str = "▌";
const SWATCH: &str = "██";
const LONGEST_LABEL: usize = 16;

pub(crate) fn ink(color: Shade) -> Style {
    Style::new().fg(widget_color(color))
}

/// The group's name on its colour, or the colour alone if that takes more than `room`.
pub(super) fn chip(tint: &Tint, room: usize) -> Span<'static> {
    let style = Style::new().fg(ink_on(tint.color)).bg(widget_color(tint.color)).bold();
    let label = tint.label.as_ref().map(|label| format!(" {} ", shorten(label, LONGEST_LABEL)));
    let chip = label.map(|label| Span::styled(label, style));
    chip.filter(|chip| chip.width() <= room).unwrap_or(Span::styled(SWATCH, ink(tint.color)))
}
