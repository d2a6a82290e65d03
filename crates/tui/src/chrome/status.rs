//! The status line. Where keys go is always on it, whatever else has to give way.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sessmux_core::{Mark, Part, State, Tile, View};
use unicode_width::UnicodeWidthStr;

use super::{Scene, Target, Targets, theme, tint};
use crate::mode::Mode;

const LONGEST_NAME: usize = 24;

/// Returns the place of the cursor, and whether the notice found room.
pub(super) fn draw(
    scene: &Scene,
    area: Rect,
    buffer: &mut Buffer,
    targets: &mut Targets,
) -> (Option<Position>, bool) {
    buffer.set_style(area, theme::STATUS);
    let badges = badges(scene);
    let rest = Rect { width: area.width.saturating_sub(badges.width() as u16), ..area };
    badges.render(Rect { x: rest.width, width: area.width - rest.width, ..area }, buffer);
    let notice =
        scene.notice.filter(|text| text.width() + 2 <= rest.width.into() && !text.contains('\n'));
    let (text, is_prompt) = match (scene.mode, notice) {
        (Mode::Confirm { question, .. }, _) => (format!(" {question} (y/n) "), true),
        (Mode::Naming { what, name }, _) => {
            let label = Span::raw(format!(" {what} name: "));
            let cursor = crate::line::draw_after(label, name, rest, buffer);
            buffer.set_style(rest, theme::NOTICE);
            return (cursor, false);
        }
        (Mode::Numbers { typed, .. }, _) => (format!(" Go to pane: {typed}"), true),
        (Mode::Pane, _) if let Some(copy) = scene.copy.as_ref().filter(|it| it.has_prompt()) => {
            return (copy.draw_prompt(rest, buffer), false);
        }
        _ if let Some(asked) = scene.asked() => {
            (format!(" {} {}", asked.prompt.trim_end(), asked.typed), true)
        }
        (_, Some(notice)) => (format!(" {notice}"), false),
        _ => {
            let view = scene.view;
            let kept = shorten(&view.workspace).width() + tab(view, view.current).width() + 4;
            let rest = scene.copy.as_ref().map_or(rest, |copy| copy.draw(rest, kept, buffer));
            overview(scene, rest, buffer, targets);
            return (None, false);
        }
    };
    let line = Line::styled(text, theme::NOTICE);
    let end = Position::new((line.width() as u16).min(rest.width.saturating_sub(1)), area.y);
    // What is too long loses its start, since the end is where the user types.
    let line = if line.width() > rest.width.into() { line.right_aligned() } else { line };
    line.render(rest, buffer);
    ((is_prompt && !area.is_empty()).then_some(end), !is_prompt)
}

fn badges<'a>(scene: &Scene) -> Line<'a> {
    let view = scene.view;
    let mut line = Line::default();
    let mut add =
        |text: String, style: Style| line.push_span(Span::styled(format!(" {text} "), style));
    if scene.read_only {
        add("READ-ONLY".into(), theme::CURRENT_TAB);
    }
    if view.tiles.iter().any(|tile| tile.focused && tile.is_recording) {
        add("● REC".into(), theme::NOTICE.bold());
    }
    // A border says so itself.
    let is_bare = |tile: &&Tile| tile.focused && (tile.border.is_none() || view.fold.is_some());
    match view.tiles.iter().find(is_bare).and_then(|tile| tile.log.as_ref()) {
        Some(log) if log.trouble.is_some() => add("LOG FAILING".into(), theme::NOTICE.bold()),
        Some(_) => add("LOG".into(), theme::CURRENT_TAB),
        None => {}
    }
    if let Some(progress) = view.rollout {
        let failed = if progress.failed > 0 {
            format!(", {} failed", progress.failed)
        } else {
            String::new()
        };
        add(format!("ROLLOUT {}/{}{failed}", progress.ended, progress.hosts), theme::NOTICE.bold());
    }
    if view.hidden > 0 && scene.members.is_none() {
        let shown = view.tiles.iter().filter(|tile| tile.part == Part::Receives).count();
        let active = view.broadcast.filter(|broadcast| broadcast.active);
        let (keys, style) =
            match active.map_or(0, |broadcast| broadcast.receivers.saturating_sub(shown)) {
                0 => (String::new(), theme::CURRENT_TAB),
                unseen if unseen == view.hidden => (" get keys too".into(), theme::NOTICE),
                unseen => (format!(", {unseen} get keys"), theme::NOTICE),
            };
        add(
            format!("{}{} hidden{keys}", if view.zoomed { "ZOOM " } else { "" }, view.hidden),
            style,
        );
    }
    if let Some(broadcast) = view.broadcast {
        if broadcast.missed > 0 {
            add(format!("{} missed input", broadcast.missed), theme::NOTICE);
        }
        if view.is_narrowed {
            add("NARROWED".into(), theme::CURRENT_TAB);
        }
        let count = format!("BROADCAST {}/{}", broadcast.receivers, broadcast.panes);
        if broadcast.active {
            add(count, theme::BROADCAST);
        } else {
            add("this pane only".into(), theme::ACCENT);
            add(count + " paused", theme::STATUS);
        }
    }
    line
}

/// The workspace and its tabs, then the focused pane and a hint, as far as there is room.
fn overview(scene: &Scene, area: Rect, buffer: &mut Buffer, targets: &mut Targets) {
    let view = scene.view;
    let workspace = match scene.mode {
        Mode::Prefix { .. } => {
            Span::styled(format!(" {} ", shorten(&view.workspace)), theme::NOTICE.bold())
        }
        _ => Span::styled(format!(" {} ", shorten(&view.workspace)), theme::ACCENT),
    };
    let mut right = Line::default().right_aligned();
    let mut hint = ("show-keys", "help");
    // A pane that shows alone has no border to name it.
    if let Some(tile) = view.tiles.iter().find(|tile| tile.focused && view.fold.is_none()) {
        if let Some(activity) = tile.activity.as_ref().filter(|_| tile.border.is_none()) {
            let room = usize::from(area.width)
                .saturating_sub(workspace.width() + tile.session.label().width() + 12);
            right.push_span(Span::styled(format!(" {activity:.room$} "), theme::ACTIVITY));
        }
        if let Some(tint) = tile.look.tint.as_ref().filter(|_| tile.border.is_none()) {
            let used = workspace.width() + tab(view, view.current).width() + right.width();
            let room =
                usize::from(area.width).saturating_sub(used + tile.session.label().width() + 8);
            right.push_span(tint::chip(tint, room));
        }
        if tile.border.is_none() && (tile.session.host().is_some() || tile.state != State::Live) {
            right.push_span(Span::styled(
                format!(" {} ", tile.session.label()),
                Style::new().bold(),
            ));
            right.push_span(Span::styled(format!(" {} ", tile.state), theme::state(tile.state)));
        }
        if tile.state == State::Ended {
            hint = ("reconnect", "reconnects");
        }
    }
    let command = hint.0;
    let hint = scene
        .bindings
        .chord(command)
        .map(|chord| format!(" {chord} {} ", hint.1))
        .unwrap_or_default();
    let needed = workspace.width() + tab(view, view.current).width() + right.width() + hint.width();
    if needed <= area.width.into() {
        let width = hint.width() as u16;
        targets.push((Rect { x: area.width - width, width, ..area }, Target::Command(command)));
        right.push_span(hint);
    }
    let left = Rect { width: area.width.saturating_sub(right.width() as u16), ..area };
    right.render(area, buffer);
    let room = usize::from(left.width).saturating_sub(workspace.width());
    let mut place = Rect { width: 0, ..left };
    for (span, target) in
        [(workspace, Target::Command("workspaces"))].into_iter().chain(tabs(view, room))
    {
        place = Rect { x: place.right(), width: span.width() as u16, ..left }.intersection(left);
        targets.push((place, target));
        let text = super::hints::shorten(&span.content, place.width.into());
        Span::styled(text, span.style).render(place, buffer);
        // In the blank that a tab starts with.
        if let Target::Tab(index) = target
            && let Some(tint) =
                view.tabs[index].tint.as_ref().filter(|_| span.content.starts_with(' '))
        {
            Span::styled(tint::BAR, tint::ink(tint.color)).render(place, buffer);
        }
    }
}

/// As many tabs around the current one as fit, with a mark on each side that has more.
fn tabs(view: &View, room: usize) -> Vec<(Span<'_>, Target)> {
    let mut shown = view.current..view.current + 1;
    let mut used = tab(view, view.current).width() + 2;
    let mut fits = |index: usize| {
        let width = tab(view, index).width();
        let fits = used + width <= room;
        used += if fits { width } else { 0 };
        fits
    };
    loop {
        let before = shown.clone();
        shown.end += usize::from(shown.end < view.tabs.len() && fits(shown.end));
        shown.start -= usize::from(shown.start > 0 && fits(shown.start - 1));
        if shown == before {
            break;
        }
    }
    let arrow = |text, beyond: &[sessmux_core::TabView]| {
        Span::styled(text, mark(beyond.iter().filter_map(|tab| tab.mark).max()).1)
    };
    let earlier = (shown.start > 0)
        .then(|| (arrow("‹", &view.tabs[..shown.start]), Target::Tab(shown.start - 1)));
    let later = (shown.end < view.tabs.len())
        .then(|| (arrow("›", &view.tabs[shown.end..]), Target::Tab(shown.end)));
    let tabs = shown.map(|index| (tab(view, index), Target::Tab(index)));
    earlier.into_iter().chain(tabs).chain(later).collect()
}

fn tab(view: &View, index: usize) -> Span<'_> {
    let tab = &view.tabs[index];
    // The sign takes the place of a blank, so that no tab shifts under the mouse.
    let (sign, style) = mark(tab.mark);
    let broadcast = if tab.broadcast { "»" } else { "" };
    let text = format!(" {index}:{}{broadcast}{sign}", shorten(&tab.name));
    Span::styled(text, if index == view.current { theme::CURRENT_TAB } else { style })
}

fn mark(mark: Option<Mark>) -> (char, Style) {
    match mark {
        None => (' ', Style::new()),
        Some(Mark::Bell) => ('!', theme::NOTICE.bold()),
        Some(_) => ('#', theme::ACTIVITY),
    }
}

fn shorten(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}
