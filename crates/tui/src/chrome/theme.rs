//! The colours. Red always means that keys go to several panes, and is never used for less.
//!
//! These are the dark theme. Each stands for a role, by which the other themes replace it.

use ratatui::style::{Color, Style};
use sessmux_core::State;
use sessmux_inventory::Role;

const BLACK: Color = Color::Indexed(16);
const WHITE: Color = Color::Indexed(231);
const RED: Color = Color::Indexed(160);
const AMBER: Color = Color::Indexed(214);
const BLUE: Color = Color::Indexed(39);
const GREEN: Color = Color::Indexed(35);
const CHARCOAL: Color = Color::Indexed(236);
const SILVER: Color = Color::Indexed(250);
const SLATE: Color = Color::Indexed(240);
const GREY: Color = Color::Indexed(244);

pub(crate) const STATUS: Style = Style::new().fg(SILVER).bg(CHARCOAL);
pub(crate) const ACCENT: Style = Style::new().fg(BLACK).bg(BLUE).bold();
pub(crate) const CURRENT_TAB: Style = Style::new().fg(WHITE).bg(SLATE).bold();
pub(crate) const BROADCAST: Style = Style::new().fg(WHITE).bg(RED).bold();
pub(crate) const NOTICE: Style = Style::new().fg(BLACK).bg(AMBER);
pub(crate) const RECEIVER: Style = Style::new().fg(RED);
pub(crate) const FOCUS: Style = Style::new().fg(BLUE);
pub(crate) const ACTIVITY: Style = Style::new().fg(AMBER);
pub(crate) const QUIET: Style = Style::new().fg(GREY);

pub(crate) fn state(state: State) -> Style {
    match state {
        State::Live => Style::new().fg(GREEN),
        State::Connecting => Style::new().fg(AMBER),
        _ => NOTICE,
    }
}

pub(crate) fn role(index: u8) -> Option<Role> {
    Some(match Color::Indexed(index) {
        BLUE => Role::Accent,
        RED => Role::Broadcast,
        AMBER => Role::Notice,
        GREEN => Role::Live,
        GREY => Role::Quiet,
        CHARCOAL => Role::Status,
        SILVER => Role::StatusText,
        SLATE => Role::Selection,
        _ => return None,
    })
}
