//! The fields of the form.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use crate::chrome::hints::{pad, shorten};
use crate::chrome::theme;
use crate::line;
use crate::manager::form::Form;
use crate::viewport::Viewport;

const LABEL: u16 = 17;

pub(super) fn draw(form: &Form, viewport: &Viewport, area: Rect, buffer: &mut Buffer) -> Position {
    let has_room = usize::from(area.height) >= form.fields.len() + 4;
    let area = area.inner(Margin::new(1, has_room.into()));
    let first = viewport.scroll(area, form.focus, form.fields.len());
    let mut cursor = area.as_position();
    for ((index, field), row) in form.fields.iter().enumerate().skip(first).zip(area.rows()) {
        let [label, value] =
            Layout::horizontal([Constraint::Length(LABEL), Constraint::Fill(1)]).areas(row);
        let (sign, style) = match index == form.focus {
            true => ('›', theme::FOCUS.bold()),
            false => (' ', Style::new()),
        };
        Line::styled(pad(&format!("{sign} {}", field.key), LABEL.into()), style)
            .render(label, buffer);
        let end = line::draw(&field.editor, field.is_masked(), value, buffer);
        if field.is_hidden {
            Line::styled("(set, and not shown)", theme::QUIET).render(value, buffer);
        } else if field.editor.text().is_empty() && !field.fallback.is_empty() {
            let text = shorten(&format!("({})", field.fallback), value.width.into());
            Line::styled(text, theme::QUIET).render(value, buffer);
        }
        if index == form.focus {
            cursor = end;
        }
    }
    if let Some(row) = area.rows().nth(form.fields.len() + 1) {
        Line::styled(format!("  {}", form.note), theme::QUIET).render(row, buffer);
    }
    cursor
}
