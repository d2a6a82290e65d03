//! The box around each pane.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Widget};
use sessmux_core::{Part, Tile, View};
use sessmux_inventory::Tint;

use super::{rect, theme, tint};

pub(super) fn draw(view: &View, room: Rect, buffer: &mut Buffer) {
    // Another client may have made the workspace smaller than this screen.
    let used = rect(view.area);
    for position in room.positions().filter(|position| !used.contains(*position)) {
        buffer[position].set_char('·').set_style(theme::QUIET);
    }
    let is_active = view.broadcast.is_some_and(|broadcast| broadcast.active);
    for tile in &view.tiles {
        if let Some(border) = tile.border {
            // A side that is beyond this screen is not drawn at its edge, under the pane's text.
            let (whole, mut sides) = (rect(border), Borders::ALL);
            sides.set(Borders::RIGHT, whole.right() <= room.right());
            sides.set(Borders::BOTTOM, whole.bottom() <= room.bottom());
            let frame = frame(tile, is_active, border.columns).borders(sides);
            frame.render(whole.intersection(room), buffer);
        }
    }
}

/// Receivers differ in their lines and their words as well as in colour. Gives the style of the name too.
/// The lines of a receiver stay red, whatever the colour of its host.
pub(super) fn outline(
    receives: bool,
    is_focused: bool,
    tint: Option<&Tint>,
) -> (Block<'static>, Style) {
    let (lines, style, name_style) = match (receives, is_focused) {
        (true, true) => (BorderType::Double, theme::RECEIVER, theme::BROADCAST),
        (true, false) => (BorderType::Double, theme::RECEIVER, theme::RECEIVER.bold()),
        (false, true) => (BorderType::Thick, theme::FOCUS, theme::ACCENT),
        (false, false) => (BorderType::Rounded, theme::QUIET, Style::reset()),
    };
    let style = tint.filter(|_| !receives).map_or(style, |tint| tint::ink(tint.color));
    (Block::bordered().border_type(lines).border_style(style), name_style)
}

fn frame(tile: &Tile, is_active: bool, columns: u16) -> Block<'_> {
    let receives = is_active && tile.part == Part::Receives;
    let (block, name_style) = outline(receives, tile.focused, tile.look.tint.as_ref());
    let mut title = Line::from(vec![
        Span::styled(format!(" {} ", tile.session.label()), name_style),
        Span::styled(format!(" {} ", tile.state), theme::state(tile.state)),
    ]);
    let part = match tile.part {
        Part::Off => "",
        Part::Out => " out ",
        Part::Receives if receives => " broadcast ",
        Part::Receives => " paused ",
        Part::Waits => " not receiving ",
    };
    if let Some(tint) = &tile.look.tint {
        let room = usize::from(columns).saturating_sub(title.width() + part.len() + 3);
        title.spans.insert(0, tint::chip(tint, room));
    }
    if title.width() + 2 > columns.into() {
        title.spans.pop();
    }
    let part = if title.width() + part.len() + 3 > columns.into() { "" } else { part };
    let block = block.title(title);
    let missed = (tile.part != Part::Off && tile.session.has_missed()).then_some("missed input");
    let activity = tile.activity.as_deref().or(missed).or(tile.is_recording.then_some("recording"));
    let activity = activity.map(|text| Span::styled(format!(" {text} "), theme::ACTIVITY));
    let log = tile.log.as_ref().map(|log| match log.trouble {
        Some(_) => Span::styled(" log failing ", theme::NOTICE),
        None => Span::styled(" log ", theme::QUIET),
    });
    let (activity, log) = (activity.unwrap_or_default(), log.unwrap_or_default());
    let log =
        if activity.width() + log.width() + 3 > columns.into() { Span::default() } else { log };
    block
        .title(Line::raw(part).right_aligned())
        .title_bottom(activity)
        .title_bottom(log.into_right_aligned_line())
}
