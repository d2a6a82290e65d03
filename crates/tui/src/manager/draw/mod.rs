//! How the manager looks.

mod form;
mod paths;
mod rows;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, Widget};

use super::detail::{self, Detail};
use super::form::Purpose;
use super::list::{List, Row};
use super::{Ask, Dialog, Manager, Unseen};
use crate::chrome::frame::frame;
use crate::chrome::hints::{hints, pad, shorten};
use crate::chrome::theme;
use crate::line;
use crate::popup::Cover;

const LARGEST: (u16, u16) = (140, 42);
/// A narrower box has no room for the detail panel.
const NARROWEST_WITH_DETAIL: u16 = 64;
const MOST_NOTE_ROWS: usize = 4;
const EDITING: &[(&str, &str)] = &[
    ("C-o", "add"),
    ("C-e", "edit"),
    ("C-y", "clone"),
    ("C-t", "move"),
    ("C-d", "delete"),
    ("C-f", "star"),
    ("C-z", "wake"),
    ("C-r", "reload"),
];

pub(super) fn draw(manager: &Manager, room: Rect, buffer: &mut Buffer) -> Cover {
    let area = room.centered(Constraint::Max(LARGEST.0), Constraint::Max(LARGEST.1));
    let block = border(manager, area.width);
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);
    let note = note(manager, inside.width.saturating_sub(2));
    let [body, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(note.len() as u16)])
            .areas(inside);
    put(note, below.inner(Margin::new(1, 0)), buffer);
    let cursor = match (&manager.dialog, &manager.list) {
        (Some(Dialog::Form(form)), _) => Some(form::draw(form, &manager.viewport, body, buffer)),
        (_, Some(list)) => Some(browser(manager, list, body, buffer)),
        (_, None) => {
            let text = manager.message.as_ref().map_or("Reading the config…", |it| &it.text);
            let area = body.inner(Margin::new(2, 1));
            put(wrap(text, area.width, Style::new()), area, buffer);
            None
        }
    };
    let cursor = question(manager, below, buffer).or(cursor);
    Cover { area, cursor: cursor.filter(|&cursor| inside.contains(cursor)) }
}

/// Draws the answer to a question on the last row.
fn question(manager: &Manager, area: Rect, buffer: &mut Buffer) -> Option<Position> {
    let Some(Dialog::Question { ask, answer, .. }) = &manager.dialog else { return None };
    let label = match ask {
        Ask::Move => " To the group (empty for none): ",
        Ask::Delete | Ask::Open(_) | Ask::Wake => " Are you sure? (y/N) ",
    };
    let widths = [Constraint::Length(label.len() as u16), Constraint::Fill(1)];
    let [left, field] = Layout::horizontal(widths).areas(area.rows().next_back()?);
    Line::styled(label, Style::new().bold()).render(left, buffer);
    Some(line::draw(answer, false, field, buffer))
}

fn border(manager: &Manager, width: u16) -> Block<'static> {
    let has_marks = manager.list.as_ref().is_some_and(|list| !list.marks.is_empty());
    let enter = match manager.list.as_ref().and_then(List::row) {
        _ if has_marks => "tabs",
        Some(Row::Heading { is_open: true, .. }) => "fold",
        Some(Row::Heading { .. }) => "unfold",
        _ => "open",
    };
    let (title, keys): (String, &[_]) = match (&manager.dialog, &manager.list) {
        (Some(Dialog::Form(form)), _) => (
            match &form.purpose {
                Purpose::Add => "Add a host".into(),
                Purpose::Edit(name) => format!("Edit {name}"),
                Purpose::Copy(name) => format!("Clone {name}"),
            },
            &[("Enter", "save"), ("Esc", "cancel"), ("Tab ↑↓", "field")],
        ),
        (Some(Dialog::Question { .. }), _) => {
            ("Hosts".into(), &[("Enter", "answer"), ("Esc", "cancel")])
        }
        (None, None) => ("Hosts".into(), &[("C-r", "read again"), ("Esc", "close")]),
        (None, Some(_)) => (
            "Hosts".into(),
            &[
                ("Enter", enter),
                ("C-v", "split"),
                ("C-x", "cluster"),
                ("C-l", "window"),
                ("Tab", "mark"),
                ("Esc", "close"),
                ("C-a", "all"),
            ],
        ),
    };
    frame(&title, keys, width)
}

/// The rows at the bottom: what keys will act on, and what has just happened.
fn note(manager: &Manager, width: u16) -> Vec<Line<'static>> {
    let Some(list) = &manager.list else { return Vec::new() };
    let capped = |text: &str, rows: usize, style| {
        let mut lines = wrap(&shorten(text, usize::from(width) * (rows + 1)), width, style);
        if lines.len() > rows {
            let last = format!("{} {}", lines[rows - 1], lines[rows]);
            lines.splice(rows - 1.., [Line::styled(shorten(&last, width.into()), style)]);
        }
        lines
    };
    let mut lines = match &manager.dialog {
        Some(Dialog::Form(form)) if manager.message.is_none() => {
            capped(form.fields[form.focus].hint, 2, theme::QUIET)
        }
        Some(Dialog::Question { text, .. }) => capped(text, MOST_NOTE_ROWS, theme::NOTICE),
        None if !list.marks.is_empty() => capped(
            &format!("✓ {} marked: {}", list.marks.len(), list.summary),
            2,
            theme::FOCUS.bold(),
        ),
        _ => Vec::new(),
    };
    match (&manager.message, &manager.dialog) {
        (Some(message), _) => {
            let style = if message.is_fault { theme::NOTICE } else { Style::new() };
            lines.extend(capped(&message.text, MOST_NOTE_ROWS, style));
        }
        (None, None) => lines.push(hints(EDITING, width.into())),
        _ => {}
    }
    if let Some(Dialog::Question { .. }) = manager.dialog {
        lines.push(Line::default());
    }
    lines
}

fn browser(manager: &Manager, list: &List, area: Rect, buffer: &mut Buffer) -> Position {
    let [top, rule, body] =
        Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)])
            .areas(area);
    let total = list.catalog.entries().len();
    let count = match list.search.text() {
        "" => format!(" {total} host{} ", if total == 1 { "" } else { "s" }),
        _ => format!(
            " {}/{total} ",
            list.rows.iter().filter(|it| matches!(it.1, Row::Host(_))).count()
        ),
    };
    let widths =
        [Constraint::Length(3), Constraint::Fill(1), Constraint::Length(count.len() as u16)];
    let [sign, field, right] = Layout::horizontal(widths).areas(top);
    Line::styled(" > ", theme::FOCUS).render(sign, buffer);
    Line::styled(count, theme::QUIET).render(right, buffer);
    let cursor = line::draw(&manager.search, false, field, buffer);
    if manager.search.text().is_empty() {
        Line::styled("Search, or type user@address:port", theme::QUIET).render(field, buffer);
    }
    Block::new().borders(Borders::TOP).border_style(theme::QUIET).render(rule, buffer);

    let has_detail = area.width >= NARROWEST_WITH_DETAIL && list.row().is_some();
    let side = if has_detail { (area.width * 2 / 5).max(34) } else { 0 };
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).areas(body);
    match list.row() {
        Some(row) => {
            rows::draw(list, &manager.viewport, left, buffer);
            if has_detail {
                panel(manager, list, row, right, buffer);
            }
        }
        None => {
            let area = body.inner(Margin::new(3, 1));
            put(wrap(&emptiness(manager, list), area.width, Style::new()), area, buffer);
        }
    }
    if !left.is_empty() {
        manager.unseen.set(Unseen::Nothing);
    }
    cursor
}

fn emptiness(manager: &Manager, list: &List) -> String {
    if !list.search.text().is_empty() {
        return "No host fits, and that is no address.".into();
    }
    let home = manager.picker.caller().environment().home();
    let file = list.catalog.main_file().map_or("the config".into(), |it| detail::path(it, home));
    format!(
        "There are no hosts yet.\n\n\
         Type an address such as me@192.0.2.7:22. Enter connects to it, and C-s saves it.\n\n\
         C-o adds a host to {file}.\n\n\
         Each Host of ~/.ssh/config shows here by itself."
    )
}

fn panel(manager: &Manager, list: &List, row: &Row, area: Rect, buffer: &mut Buffer) {
    let mut cache = manager.detail.borrow_mut();
    cache.take_if(|(own, _)| own != row);
    let home = manager.picker.caller().environment().home();
    let (_, Detail { title, facts, warnings }) =
        cache.get_or_insert_with(|| (row.clone(), detail::of(list, row, home)));
    Block::new().borders(Borders::LEFT).border_style(theme::QUIET).render(area, buffer);
    let area = Rect { x: area.x + 2, width: area.width.saturating_sub(3), ..area };
    let mut lines = wrap(title, area.width, Style::new().bold());
    lines.push(Line::default());
    for (label, value) in facts.iter() {
        let indent = if label.is_empty() { 0 } else { 9 };
        let parts = wrap(value, area.width.saturating_sub(indent), Style::new());
        let labels = std::iter::once(*label).chain(std::iter::repeat(""));
        lines.extend(parts.into_iter().zip(labels).map(|(mut line, label)| {
            line.spans.insert(0, Span::styled(pad(label, indent.into()), theme::QUIET));
            line
        }));
    }
    for warning in warnings.iter() {
        lines.push(Line::default());
        lines.extend(wrap(warning, area.width, theme::ACTIVITY));
    }
    put(lines, area, buffer);
}

fn wrap(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "?");
    let width = usize::from(width).max(1);
    let text = paths::break_long(&text, width);
    let lines = textwrap::wrap(&text, width);
    lines.into_iter().map(|line| Line::styled(line.into_owned(), style)).collect()
}

fn put(lines: Vec<Line>, area: Rect, buffer: &mut Buffer) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| line.render(row, buffer));
}
