//! The compose line, at the foot of the screen.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget};
use sessmux_core::Session;
use sessmux_inventory::fold_names;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::hints::{hints, shorten};
use super::{border, theme};
use crate::compose::{Composer, Place};
use crate::editor::Editor;

const MOST_PREVIEWED: usize = 3;
/// The width of the mark before each row of the text.
const GUTTER: usize = 2;

/// Its rows, and the place of the cursor among them.
pub(super) struct Sheet<'a> {
    composer: &'a Composer,
    rows: Vec<Line<'a>>,
    cursor: (usize, usize),
    pub(super) area: Rect,
}

impl<'a> Sheet<'a> {
    /// Takes the foot of `room`, and leaves a row of it at least.
    pub(super) fn new(composer: &'a Composer, room: Rect) -> Self {
        let width = usize::from(room.width.saturating_sub(4)).max(GUTTER + 2);
        let mut sheet = Self { composer, rows: Vec::new(), cursor: (0, 0), area: room };
        sheet.add_text(width - GUTTER, usize::from(room.height / 3).max(1));
        sheet.add_notes(width);
        sheet.add_fields();
        if let Some(error) = &composer.error {
            sheet.add_wrapped(error, width, theme::NOTICE);
        }
        let height = (sheet.rows.len() + 2).min(usize::from(room.height) - 1) as u16;
        sheet.area = Rect { y: room.bottom() - height, height, ..room };
        sheet
    }

    fn add_text(&mut self, width: usize, most: usize) {
        let editor = &self.composer.editor;
        let (mut rows, mut used) = (vec![("> ", String::new())], 0);
        // The last one stands for the end of the text, where the cursor may be.
        for (at, part) in editor.text().grapheme_indices(true).chain([(editor.text().len(), "")]) {
            let part = if self.composer.is_secret && !part.is_empty() { "•" } else { part };
            if used + part.width().max(1) > width {
                rows.push(("  ", String::new()));
                used = 0;
            }
            if at <= editor.cursor() {
                self.cursor = (GUTTER + used, rows.len() - 1);
            }
            if part == "\n" {
                rows.push(("> ", String::new()));
                used = 0;
            } else if let Some((_, row)) = rows.last_mut() {
                row.push_str(part);
                used += part.width();
            }
        }
        let first = self.cursor.1.saturating_sub(most / 2).min(rows.len().saturating_sub(most));
        self.cursor.1 -= first;
        let hidden = rows.len().saturating_sub(most);
        let line =
            |(mark, row)| Line::from_iter([Span::styled(mark, theme::FOCUS), Span::raw(row)]);
        self.rows.extend(rows.into_iter().skip(first).take(most).map(line));
        if hidden > 0 {
            let text = format!("⋯ {first} more rows above, {} below", hidden - first);
            self.rows.push(Line::styled(text, theme::ACTIVITY));
        }
    }

    fn add_notes(&mut self, width: usize) {
        match &self.composer.preview {
            Some((host, Ok(own))) => {
                let lines = own.lines().zip(self.composer.editor.text().lines());
                for (line, _) in lines.filter(|(own, text)| own != text).take(MOST_PREVIEWED) {
                    let text =
                        format!("{} gets: {line}", host.label()).replace(char::is_control, "?");
                    self.rows.push(Line::styled(shorten(&text, width), theme::QUIET));
                }
            }
            Some((host, Err(why))) if self.composer.error.is_none() => {
                self.add_wrapped(&format!("{}: {why}", host.label()), width, theme::ACTIVITY)
            }
            _ => {}
        }
        let unready = &self.composer.addressees.unready;
        if !unready.is_empty() {
            let text = format!("Not ready, so left out: {}", whom(unready));
            self.rows.push(Line::styled(shorten(&text, width), theme::ACTIVITY));
        }
    }

    fn add_fields(&mut self) {
        let Composer { numbers, place, is_rollout, .. } = self.composer;
        if *is_rollout {
            let mut line = Line::from(Span::styled(" ROLLOUT ", theme::CURRENT_TAB));
            let words =
                [(" canary ", "none"), ("  then batches of ", "all"), ("  stop at failure ", "1")];
            for (own, ((before, if_empty), number)) in words.into_iter().zip(numbers).enumerate() {
                let number = if number.is_empty() { if_empty } else { number };
                line.push_span(before);
                let is_edited = matches!(place, Place::Number { index, .. } if *index == own);
                if is_edited {
                    self.cursor = (line.width() + 1 + number.len(), self.rows.len());
                }
                let style = if is_edited { theme::ACCENT } else { Style::new().bold() };
                line.push_span(Span::styled(format!("[{number}]"), style));
            }
            self.rows.push(line);
        }
        if let Place::Answers(answers) = place {
            let line = |(label, answer): &'a (String, Editor)| {
                Line::from_iter([
                    Span::styled(format!("{label}: "), theme::FOCUS.bold()),
                    answer.text().into(),
                ])
            };
            self.rows.extend(answers.iter().map(line));
            let after = answers.last().map_or(0, |(_, it)| it.text()[it.cursor()..].width());
            let end = self.rows.last().map_or(0, Line::width);
            self.cursor = (end.saturating_sub(after), self.rows.len() - 1);
        }
    }

    fn add_wrapped(&mut self, text: &str, width: usize, style: Style) {
        let rows = textwrap::wrap(text, width).into_iter().take(4);
        self.rows.extend(rows.map(|row| Line::styled(row.into_owned(), style)));
    }

    /// Returns the place of the cursor.
    pub(super) fn draw(self, buffer: &mut Buffer) -> Option<Position> {
        let (Composer { addressees, place, is_rollout, .. }, area) = (self.composer, self.area);
        let width = usize::from(area.width.saturating_sub(4));
        let (block, style) = border::outline(addressees.ready.len() > 1, true, None);
        let verb = if *is_rollout { "Roll out" } else { "Send" };
        let title = shorten(&format!("{verb} to {}", whom(&addressees.ready)), width);
        let keys: &[_] = match (place, is_rollout) {
            (Place::Answers(_), _) => &[("Enter", "answer"), ("Esc", "back")],
            (Place::Number { .. }, _) => {
                &[("0-9", "change"), ("Tab", "next"), ("Enter", "back to the text")]
            }
            (Place::Text, _) if self.composer.is_secret => {
                &[("Enter", "send"), ("C-c", "drop"), ("C-t", "show: it is no password")]
            }
            (Place::Text, true) => &[
                ("Enter", "start"),
                ("Esc", "close"),
                ("Tab", "numbers"),
                ("C-r", "no rollout"),
                ("C-j", "new line"),
                ("↑↓", "history"),
            ],
            (Place::Text, false) => &[
                ("Enter", "send"),
                ("Esc", "close"),
                ("C-r", "rollout"),
                ("C-j", "new line"),
                ("↑↓", "history"),
            ],
        };
        Clear.render(area, buffer);
        let block = block.title(Span::styled(format!(" {title} "), style));
        block.title_bottom(hints(keys, width).right_aligned()).render(area, buffer);
        let inside = area.inner(Margin::new(2, 1));
        Paragraph::new(self.rows).render(inside, buffer);
        let column = self.cursor.0.min(inside.width.saturating_sub(1).into());
        let cursor = Position::new(inside.x + column as u16, inside.y + self.cursor.1 as u16);
        inside.contains(cursor).then_some(cursor)
    }
}

/// The count comes first, since the names may be cut short.
fn whom(sessions: &[Arc<Session>]) -> String {
    match sessions {
        [] => "no host".into(),
        [one] => one.label().into(),
        _ => format!(
            "{} hosts: {}",
            sessions.len(),
            fold_names(sessions.iter().map(|it| it.label()))
        ),
    }
}
