//! The rows of the list that are in view.

use nucleo_matcher::Matcher;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::put;
use crate::chrome::hints::{pad, shorten};
use crate::chrome::{theme, tint};
use crate::manager::list::{Heading, List, Row};
use crate::viewport::Viewport;

/// The cursor, the mark and the blank after them.
const GUTTER: usize = 3;
/// An address is left out if it has less room than this.
const SHORTEST_ADDRESS: usize = 10;

pub(super) fn draw(list: &List, viewport: &Viewport, area: Rect, buffer: &mut Buffer) {
    let first = viewport.scroll(area, list.cursor, list.rows.len());
    let shown = || list.rows.iter().enumerate().skip(first).take(area.height.into());
    let width = usize::from(area.width).saturating_sub(GUTTER + 1);
    let hosts = shown().filter(|(_, (_, row))| matches!(row, Row::Host(_)));
    let names = hosts.filter_map(|(_, (depth, row))| Some(2 * depth + list.name(row)?.width() + 2));
    // A very long name takes the room of its own address, and not that of the others.
    let names = names.filter(|&name| name <= width * 2 / 3).max().unwrap_or(0).max(16).min(width);
    let mut matcher = Matcher::default();
    let lines = shown().map(|(index, (depth, row))| {
        let is_chosen = index == list.cursor;
        let (quiet, accent) = match is_chosen {
            true => (Style::new(), Style::new()),
            false => (theme::QUIET, theme::FOCUS),
        };
        let is_marked = list.name(row).is_some_and(|name| list.marks.contains(name));
        let indent = (2 * depth).min(names / 2);
        let mut line = Line::from_iter([
            Span::raw(if is_chosen { "›" } else { " " }),
            Span::styled(if is_marked { "✓ " } else { "  " }, accent.bold()),
            Span::raw(" ".repeat(indent)),
        ]);
        match row {
            Row::Heading { heading, count, is_open } => {
                let title = match heading {
                    Heading::Favourites => "Favourites",
                    Heading::Recent => "Recent",
                    Heading::Group(group) => group.rsplit('/').next().unwrap_or(group),
                };
                let sign = if *is_open { '▾' } else { '▸' };
                line.push_span(Span::styled(format!("{sign} {title}"), accent.bold()));
                line.push_span(Span::styled(format!(" {count}"), quiet));
            }
            Row::Address(text) if *depth > 0 => line.push_span(shorten(text, width - indent)),
            Row::Address(text) => {
                line.push_span(Span::styled("Connect to ", accent));
                line.push_span(shorten(text, width.saturating_sub(11)));
            }
            Row::Host(index) => {
                let entry = &list.catalog.entries()[*index];
                if let Some(color) = entry.color.filter(|_| !is_marked) {
                    line.spans[1] = Span::styled(format!("{} ", tint::BAR), tint::ink(color));
                }
                let names = names.max(indent + entry.name.width() + 2).min(width);
                let matched = list.search.matched(&entry.name, &mut matcher);
                let name = cut_middle(&entry.name, (names - indent).saturating_sub(2));
                line.extend((0..).zip(name.graphemes(true)).map(|(at, part)| {
                    let is_lit = name == entry.name && matched.contains(&at);
                    Span::styled(
                        part.to_owned(),
                        if is_lit { accent.underlined() } else { Style::new() },
                    )
                }));
                let star =
                    if list.bookmarks.favourites.contains(&entry.name) { " ★" } else { "" };
                let room = (names - indent).saturating_sub(name.width());
                line.push_span(Span::styled(
                    pad(star, room),
                    if is_chosen { quiet } else { theme::ACTIVITY },
                ));
                let room = width - names;
                if room >= SHORTEST_ADDRESS {
                    let group = entry.group.as_deref().filter(|_| !list.search.text().is_empty());
                    let group = group.filter(|it| entry.address.width() + it.width() + 3 <= room);
                    let group = group.unwrap_or_default();
                    let address = pad(&entry.address, room - 1 - group.width());
                    line.push_span(Span::styled(format!(" {address}{group}"), quiet));
                }
            }
        }
        if is_chosen { line.style(theme::CURRENT_TAB) } else { line }
    });
    put(lines.collect(), area, buffer);
}

/// Long names mostly differ at one of their ends.
fn cut_middle(name: &str, width: usize) -> String {
    if name.width() <= width {
        return name.into();
    }
    let mut used = 0;
    let end = name.grapheme_indices(true).rev().take_while(|(_, part)| {
        used += part.width();
        used <= width / 2
    });
    let end = &name[end.last().map_or(name.len(), |(at, _)| at)..];
    shorten(name, width - end.width()) + end
}
