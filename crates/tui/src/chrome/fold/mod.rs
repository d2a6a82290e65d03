//! The folded view: a box for each group of panes that show the same.
//!
//! The focused pane is drawn live in its group's box. The other boxes hold excerpts, which change
//! only when the groups do.

mod lines;
mod plan;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Widget, Wrap};
use sessmux_core::{Difference, Fold, Group, State, Tile};
use unicode_width::UnicodeWidthStr;

use super::{Scene, Target, Targets, border, theme, tint};

/// A box shows so many of its hosts' colours.
const MOST_TINTS: usize = 3;

/// Returns the place of the focused pane's screen.
pub(super) fn draw(
    fold: &Fold,
    scene: &Scene,
    room: Rect,
    buffer: &mut Buffer,
    targets: &mut Targets,
) -> Rect {
    let (groups, tile) = (&fold.groups, &scene.view.tiles[0]);
    let excerpt = |index: usize| groups[index].excerpt(&groups[0]);
    let width = usize::from(tile.content.columns).max(1);
    let wanted = |index: usize| match groups[index].state() {
        _ if index == fold.focused && scene.copy.is_some() => room.height.into(),
        State::Ended => {
            excerpt(index).iter().map(|line| textwrap::wrap(&line.text, width).len()).sum()
        }
        _ => lines::fit(excerpt(index), width, usize::MAX).len(),
    };
    let plan = plan::plan(room, fold.has_room_beside, groups.len(), fold.focused, wanted);
    let mut live = Rect::ZERO;
    for &(index, area) in &plan.boxes {
        let (inside, is_focused) = (area.inner(Margin::new(1, 1)), index == fold.focused);
        frame(fold, index, scene, area.width).render(area, buffer);
        if !is_focused {
            let pane = fold.shares[index].first.unwrap_or(groups[index].panes()[0]);
            targets.push((area, Target::Group(pane)));
        }
        let mut put_mark = |row: u16, mark: Span| {
            mark.render(Rect { y: inside.y + row, width: 1, height: 1, ..area }, buffer)
        };
        if is_focused {
            live = inside;
            marks_of_live(tile, &groups[index], &groups[0], inside.height)
                .filter(|_| scene.copy.is_none())
                .for_each(|(row, mark)| put_mark(row, mark));
        } else if groups[index].state() == State::Ended {
            let text = Vec::from_iter(excerpt(index).iter().map(|line| Line::raw(&line.text)));
            Paragraph::new(text).wrap(Wrap { trim: false }).render(inside, buffer);
        } else {
            let (marks, text): (Vec<_>, Vec<_>) =
                lines::fit(excerpt(index), width, inside.height.into()).into_iter().unzip();
            (0..)
                .zip(marks)
                .filter_map(|(row, mark)| Some((row, mark?)))
                .for_each(|(row, mark)| put_mark(row, mark));
            Paragraph::new(text).render(inside, buffer);
        }
    }
    if let Some(row) = plan.rest {
        let hidden =
            (0..groups.len()).filter(|index| plan.boxes.iter().all(|(shown, _)| shown != index));
        let (count, hosts) = hidden
            .fold((0, 0), |(count, hosts), index| (count + 1, hosts + groups[index].panes().len()));
        let hint = scene
            .bindings
            .chord("focus down")
            .map(|chord| format!("; {chord} walks through them"))
            .unwrap_or_default();
        let text = if count == 1 { "1 more group".into() } else { format!("{count} more groups") };
        Line::styled(format!(" ⋯ {text}, with {hosts} of the hosts{hint}"), theme::ACTIVITY)
            .render(row, buffer);
    }
    live
}

/// A box shows a pane's rows up to its cursor, as `Display` paints them.
fn marks_of_live<'a>(
    tile: &Tile,
    group: &'a Group,
    majority: &Group,
    height: u16,
) -> impl Iterator<Item = (u16, Span<'static>)> + use<'a> {
    let cursor = i32::from(tile.session.terminal().cursor().row.min(height.saturating_sub(1)));
    let own = group.excerpt(majority).iter().filter(|line| line.difference == Difference::Own);
    let rows = own
        .flat_map(|line| line.rows.clone())
        .filter_map(move |row| u16::try_from(cursor + row).ok());
    rows.filter(move |row| *row < height)
        .filter_map(|row| Some((row, lines::mark(Difference::Own)?)))
}

fn frame<'a>(fold: &'a Fold, index: usize, scene: &Scene, width: u16) -> Block<'a> {
    let (group, share, is_focused) =
        (&fold.groups[index], fold.shares[index], index == fold.focused);
    let (count, broadcast) = (group.panes().len(), scene.view.broadcast);
    let is_active = broadcast.is_some_and(|broadcast| broadcast.active);
    let tints = &fold.tints[index];
    let (block, name_style) =
        border::outline(is_active && share.receivers > 0, is_focused, tints.first());
    let mut part = match (share.receivers, share.members) {
        _ if broadcast.is_none() => String::new(),
        (_, 0) => " out ".into(),
        (0, _) => " not receiving ".into(),
        _ if !is_active => " paused ".into(),
        (receivers, _) if receivers == count => " broadcast ".into(),
        (receivers, _) => format!(" broadcast to {receivers} "),
    };
    if share.missed > 0 && group.state() == State::Live {
        part = if count == 1 {
            format!(" missed input,{part}")
        } else {
            format!(" {} missed input,{part}", share.missed)
        };
    }
    let state = (group.state() != State::Live)
        .then(|| Span::styled(format!(" {} ", group.state()), theme::state(group.state())));
    let tail = format!(" ({count}) ");
    let room = usize::from(width)
        .saturating_sub(tail.len() + part.len() + state.as_ref().map_or(0, Span::width) + 5);
    let spare = room.saturating_sub(group.name().width()) / tints.len().clamp(1, MOST_TINTS);
    let chips = Line::from_iter(tints.iter().take(MOST_TINTS).map(|it| tint::chip(it, spare)));
    let room = room.saturating_sub(chips.width());
    let name = match group.name().width() > room {
        true => format!(" {:.1$}…{tail}", group.name(), room.saturating_sub(1)),
        false => format!(" {}{tail}", group.name()),
    };
    let activity = group.activity().map(|text| Span::styled(format!(" {text} "), theme::ACTIVITY));
    let footer = match is_focused && activity.is_none() {
        true => hints(scene, count, usize::from(width).saturating_sub(4)),
        false => String::new(),
    };
    block
        .title(Line::from_iter(
            chips.into_iter().chain([Span::styled(name, name_style)]).chain(state),
        ))
        .title(Line::raw(part).right_aligned())
        .title_bottom(activity.unwrap_or_default())
        .title_bottom(Line::styled(footer, theme::QUIET).right_aligned())
}

/// Whose screen it is, and as many of the keys as fit.
fn hints(scene: &Scene, count: usize, width: usize) -> String {
    let mut text = if count > 1 {
        format!(" as on {} ·", scene.view.tiles[0].session.label())
    } else {
        String::new()
    };
    text += &format!(" {} then", scene.bindings.prefix);
    let narrowing = if scene.view.is_narrowed { ("widen", "widen") } else { ("narrow", "narrow") };
    for (command, word) in [
        ("focus down", "next"),
        ("zoom", "zoom"),
        narrowing,
        ("open-group", "open"),
        ("compose", "compose"),
    ] {
        let hint =
            scene.bindings.key(command).map(|key| format!(" {key} {word},")).unwrap_or_default();
        if text.width() + hint.width() <= width {
            text += &hint;
        }
    }
    text.strip_suffix(',').map_or(String::new(), |text| format!("{text} "))
}
