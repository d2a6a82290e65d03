//! The colours. Red always means that keys go to several panes, and is never used for less.

use ratatui::style::{Color, Style};
use sessmux_core::State;

const BLACK: Color = Color::Indexed(16);
const WHITE: Color = Color::Indexed(231);
const RED: Color = Color::Indexed(160);
const AMBER: Color = Color::Indexed(214);
const BLUE: Color = Color::Indexed(39);
const GREY: Color = Color::Indexed(244);

pub(super) const STATUS: Style = Style::new().fg(Color::Indexed(250)).bg(Color::Indexed(236));
pub(super) const ACCENT: Style = Style::new().fg(BLACK).bg(BLUE).bold();
pub(super) const CURRENT_TAB: Style = Style::new().fg(WHITE).bg(Color::Indexed(240)).bold();
pub(super) const BROADCAST: Style = Style::new().fg(WHITE).bg(RED).bold();
pub(super) const NOTICE: Style = Style::new().fg(BLACK).bg(AMBER);
pub(super) const RECEIVER: Style = Style::new().fg(RED);
pub(super) const FOCUS: Style = Style::new().fg(BLUE);
pub(super) const ACTIVITY: Style = Style::new().fg(AMBER);
pub(super) const QUIET: Style = Style::new().fg(GREY);

pub(super) fn state(state: State) -> Style {
    match state {
        State::Live => Style::new().fg(Color::Indexed(35)),
        State::Connecting => Style::new().fg(AMBER),
        _ => NOTICE,
    }
}
