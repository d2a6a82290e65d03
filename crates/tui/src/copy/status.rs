//! What the status line says in copy mode.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sessmux_core::View;
use unicode_width::UnicodeWidthStr;

use super::Copies;
use super::find::{Asking, Found};
use super::reader::Reader;
use super::selection::Shape;
use crate::chrome::theme;
use crate::editor::Editor;
use crate::line;

type Keys = &'static [(&'static str, &'static str)];

pub(crate) struct Status {
    badge: &'static str,
    /// Its label, and what has been typed.
    prompt: Option<(&'static str, Editor)>,
    tally: String,
    keys: Keys,
}

impl Copies {
    pub(crate) fn status(&self, view: &View) -> Option<Status> {
        let focus = view.tiles.iter().find(|tile| tile.focused)?;
        let reader = self.readers.get(&focus.session.id())?;
        let prompt = reader.prompt.as_ref().map(|prompt| {
            let label = match prompt.asking {
                Asking::Pattern { backward: true } => "Search up",
                Asking::Pattern { backward: false } => "Search down",
                Asking::Row => "Rows from the bottom",
            };
            (label, prompt.typed.clone())
        });
        let badge = match reader.selection.map(|selection| selection.shape) {
            None => " COPY ",
            Some(Shape::Lines) => " COPY lines ",
            Some(Shape::Block) => " COPY block ",
            Some(_) => " COPY text ",
        };
        let count = reader.count.map(|count| count.to_string());
        let tally = count.or_else(|| reader.found.as_ref().map(Found::tally));
        let tally = tally.map(|tally| format!(" {tally} ")).unwrap_or_default();
        Some(Status { badge, prompt, tally, keys: keys(reader) })
    }
}

fn keys(reader: &Reader) -> Keys {
    match (reader.is_vi, reader.selection.is_some(), reader.found.is_some()) {
        _ if reader.is_only_scrolled() => &[("q", "leave"), ("typing", "leaves too")],
        (true, true, _) => {
            &[("y", "copy"), ("Esc", "clear"), ("V", "lines"), ("C-v", "block"), ("o", "other end")]
        }
        (false, true, _) => &[("M-w", "copy"), ("C-g", "clear"), ("V", "lines"), ("R", "block")],
        (true, _, true) => {
            &[("q", "leave"), ("n", "next"), ("N", "back"), ("v", "select"), ("y", "copy")]
        }
        (false, _, true) => {
            &[("q", "leave"), ("n", "next"), ("N", "back"), ("C-Space", "select"), ("M-w", "copy")]
        }
        (true, ..) => {
            &[("q", "leave"), ("v", "select"), ("?", "search"), ("C-o", "editor"), ("r", "refresh")]
        }
        (false, ..) => &[
            ("q", "leave"),
            ("C-Space", "select"),
            ("C-r", "search"),
            ("C-o", "editor"),
            ("r", "refresh"),
        ],
    }
}

impl Status {
    /// If something is being typed, fills `area` with it and gives the place of the cursor.
    pub(crate) fn draw_prompt(&self, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let (label, typed) = self.prompt.as_ref().filter(|_| !area.is_empty())?;
        let width = area.width.saturating_sub(self.tally.width() as u16 + 1).max(area.width / 2);
        buffer.set_style(area, theme::NOTICE);
        let tally = Rect { x: area.x + width, width: area.width - width, ..area };
        Line::raw(&self.tally).right_aligned().render(tally, buffer);
        line::draw_after(Span::raw(format!(" {label}: ")), typed, Rect { width, ..area }, buffer)
    }

    pub(crate) fn has_prompt(&self) -> bool {
        self.prompt.is_some()
    }

    /// Draws at the right of `area`, and gives what it leaves of that. No hint takes `kept` columns.
    pub(crate) fn draw(&self, area: Rect, kept: usize, buffer: &mut Buffer) -> Rect {
        let mut line = Line::from_iter([
            Span::styled(self.badge, theme::NOTICE.bold()),
            Span::styled(&self.tally, theme::CURRENT_TAB),
        ]);
        for (key, meaning) in self.keys {
            if line.width() + key.width() + meaning.width() + 3 + kept > area.width.into() {
                break;
            }
            line.push_span(Span::styled(format!(" {key}"), theme::STATUS.bold()));
            line.push_span(format!(" {meaning} "));
        }
        let left = area.width.saturating_sub(line.width() as u16);
        line.render(Rect { x: area.x + left, width: area.width - left, ..area }, buffer);
        Rect { width: left, ..area }
    }
}
