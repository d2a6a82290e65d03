//! How the list of hits looks.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Everywhere, Hit, Source};
use crate::chrome::frame::frame;
use crate::chrome::hints::shorten;
use crate::chrome::theme;
use crate::popup::Cover;

const WIDTH: u16 = 150;
const HEIGHT: u16 = 36;
const LONGEST_NAME: usize = 24;
const KEYS: &[(&str, &str)] =
    &[("↑↓", "choose"), ("Enter", "go there"), ("Tab", "next pane"), ("Esc", "close")];

pub(super) fn draw(list: &Everywhere, room: Rect, buffer: &mut Buffer) -> Cover {
    let area = room.centered(Constraint::Length(WIDTH), Constraint::Length(HEIGHT));
    let block = frame("Search all panes", KEYS, area.width);
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);

    let width = usize::from(inside.width);
    let rows = Rect { y: inside.y + 2, height: inside.height.saturating_sub(2), ..inside };
    let first = list.viewport.scroll(rows, list.selected, list.hits.len());

    let names = list.sources.iter().map(|source| name(source).width()).max().unwrap_or(0);
    let hits = list.hits.iter().enumerate().skip(first);
    let hits = hits.map(|(index, hit)| row(list, hit, index == list.selected, names, width));
    let lines =
        [Line::default(), Line::styled(summary(list), theme::QUIET)].into_iter().chain(hits);
    inside.rows().zip(lines).for_each(|(row, line)| line.render(row, buffer));
    let cursor =
        crate::line::draw_after(Span::styled(" > ", theme::FOCUS), &list.pattern, inside, buffer);
    Cover { area, cursor }
}

fn summary(list: &Everywhere) -> String {
    let several =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let panes = list.hits.chunk_by(|one, next| one.source == next.source).count();
    let mut text = match list.lines {
        _ if list.pattern.text().is_empty() => {
            format!("   Type a pattern to look for in {}", several(list.sources.len(), "pane"))
        }
        0 => "   No match".into(),
        lines => format!("   {} in {}", several(lines, "line"), several(panes, "pane")),
    };
    if list.is_literal {
        text += ", as plain text";
    }
    if list.hits.len() < list.lines {
        text += &format!("; the newest {} are listed", list.hits.len());
    }
    text + &list
        .depth
        .map(|rows| format!("; only the last {rows} rows of each"))
        .unwrap_or_default()
}

fn name(Source { tab, session, .. }: &Source) -> String {
    format!("{tab}:{} {}", shorten(session.label(), LONGEST_NAME), session.id())
}

fn row<'a>(
    list: &'a Everywhere,
    hit: &Hit,
    is_chosen: bool,
    names: usize,
    width: usize,
) -> Line<'a> {
    let source = &list.sources[hit.source];
    let (text, line) = (source.snapshot.text(), source.snapshot.line(hit.range.start));
    let room = width.saturating_sub(names + 6);
    // The match has to show, however far along its line it is.
    let tail = |most: usize| {
        let before = text[line.start..hit.range.start].trim_start();
        &before[before.char_indices().rev().take(most).last().map_or(0, |(at, _)| at)..]
    };
    let head =
        |from: usize, to: usize| &text[from..text.floor_char_boundary(to.min(from + 8 * width))];
    let found = head(hit.range.start, hit.range.end);
    let (dots, before) = match tail(room + 1) {
        whole if whole.width() + found.width().min(room / 2) <= room => ("", whole),
        _ => ("…", tail(room / 4 + 1)),
    };
    let name = name(source);
    let (mark, style) = if is_chosen { ('▸', Style::new()) } else { (' ', theme::FOCUS) };
    let line = Line::from_iter([
        Span::styled(format!(" {mark} {name}{}  ", " ".repeat(names - name.width())), style),
        Span::raw(dots),
        Span::raw(before),
        Span::styled(found, Style::new().bold().reversed()),
        Span::raw(head(hit.range.end, line.end)),
    ]);
    if is_chosen { line.style(theme::CURRENT_TAB) } else { line }
}
