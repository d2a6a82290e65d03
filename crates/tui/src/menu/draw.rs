//! How a menu looks.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Item, Kind, Menu};
use crate::chrome::frame::styled_frame;
use crate::chrome::hints::{pad, shorten};
use crate::chrome::{Scene, theme};
use crate::popup::Cover;

const WIDTH: u16 = 96;
const MOST_ROWS: usize = 14;
const LONGEST_NAME: usize = 32;

pub(super) fn draw(menu: &Menu, scene: &Scene, room: Rect, buffer: &mut Buffer) -> Cover {
    let height = menu.items.len().min(MOST_ROWS) as u16 + 4;
    let width = if menu.kind == Kind::Commands { WIDTH } else { WIDTH * 3 / 4 };
    let area = room.centered(Constraint::Length(width), Constraint::Length(height));
    let block = border(menu.kind, scene, area.width);
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);

    let width = usize::from(inside.width);
    let list = Rect { y: inside.y + 2, height: inside.height.saturating_sub(2), ..inside };
    let rows = usize::from(list.height).max(1);
    let first = menu.viewport.scroll(list, menu.selected, menu.fitting.len());

    let mut lines = vec![Line::default(); 2];
    if menu.query != menu.typed.text() {
        lines[1] = Line::styled(format!("   here: {}", menu.query), theme::QUIET);
    }
    if let Some(error) = &menu.error {
        let wrapped = textwrap::wrap(error, width.saturating_sub(6).max(1));
        lines
            .extend(wrapped.iter().map(|text| Line::styled(format!("   {text}"), theme::ACTIVITY)));
    } else if let Some(item) = menu.spelt_out() {
        lines.extend([Line::raw(format!("   {}", item.about)), Line::default()]);
        lines.extend(item.usage.iter().map(|(name, about)| {
            let name = Span::styled(format!("   {name:16}  "), theme::FOCUS);
            let about = shorten(about, width.saturating_sub(name.width() + 1));
            Line::from_iter([name, Span::styled(about, theme::QUIET)])
        }));
    } else if menu.fitting.is_empty() {
        lines.push(Line::styled("   Nothing fits", theme::QUIET));
    } else {
        let names = menu.items.iter().map(|item| item.name.width()).max().unwrap_or(0);
        let shown = menu.shown().enumerate().skip(first).take(rows);
        let names = names.min(LONGEST_NAME);
        lines.extend(shown.map(|(index, item)| row(item, index == menu.selected, names, width)));
    }
    lines.into_iter().zip(inside.rows()).for_each(|(line, row)| line.render(row, buffer));
    let cursor =
        crate::line::draw_after(Span::styled(" > ", theme::FOCUS), &menu.typed, inside, buffer);
    Cover { area, cursor }
}

fn border(kind: Kind, scene: &Scene, width: u16) -> Block<'static> {
    let focus = scene.view.tiles.iter().find(|tile| tile.focused);
    let broadcast = scene.view.broadcast.filter(|it| it.active && kind == Kind::Macros);
    let title = match (kind, broadcast) {
        (Kind::Macros, Some(broadcast)) => format!("Play a macro on {} panes", broadcast.receivers),
        (Kind::Macros, None) => {
            format!("Play a macro on {}", focus.map_or("", |tile| tile.session.label()))
        }
        (Kind::Workspaces, _) => "Workspaces".into(),
        (Kind::Commands, _) => "Commands".into(),
    };
    let keys: &[_] = match kind {
        Kind::Macros => &[("↑↓", "choose"), ("Enter", "play"), ("Esc", "close")],
        Kind::Workspaces => &[("↑↓", "choose"), ("Enter", "switch"), ("Esc", "close")],
        Kind::Commands => {
            &[("↑↓", "choose"), ("Enter", "run"), ("Tab", "complete"), ("Esc", "close")]
        }
    };
    let styles = match broadcast {
        Some(_) => (theme::RECEIVER, theme::BROADCAST),
        None => (theme::FOCUS, theme::ACCENT),
    };
    styled_frame(&title, keys, width, styles)
}

fn row(item: &Item, is_chosen: bool, names: usize, width: usize) -> Line<'static> {
    let (mark, quiet, key) = match is_chosen {
        true => ('▸', Style::new(), Style::new()),
        false => (' ', theme::QUIET, theme::FOCUS),
    };
    let names = names.max(item.name.width());
    let about = width.saturating_sub(names + item.keys.width() + 7);
    let line = Line::from_iter([
        Span::styled(format!(" {mark} {}  ", pad(&item.name, names)), Style::new().bold()),
        Span::styled(pad(&item.about, about), quiet),
        Span::styled(format!(" {} ", item.keys), key),
    ]);
    if is_chosen { line.style(theme::CURRENT_TAB) } else { line }
}
