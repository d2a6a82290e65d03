//! The question of the broadcast guard. It never shows the held keys, which may be a password.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Widget};
use sessmux_core::Divergence;

use super::{Scene, theme};

/// Returns the area that it covers.
pub(super) fn draw(held: &Divergence, scene: &Scene, room: Rect, buffer: &mut Buffer) -> Rect {
    let width = usize::from(room.width.saturating_sub(2)).max(1);
    let who = format!("KEYS HELD: {}.", held.who);
    let mut lines = Vec::from_iter(
        textwrap::wrap(&who, width)
            .into_iter()
            .map(|text| Line::styled(text, theme::NOTICE.bold())),
    );
    let choices = [
        Some(("guard like", format!("only the {} {}", held.alike, held.like))),
        (held.all > held.alike).then(|| ("guard all", format!("all {}", held.all))),
        (held.asking > 0).then(|| ("guard login", "go to the question".into())),
        Some(("guard cancel", "cancel".into())),
    ];
    let mut line = Line::default();
    for (command, meaning) in choices.into_iter().flatten() {
        let chord = scene.bindings.chord(command).unwrap_or_else(|| format!("sessmux {command}"));
        let choice = Line::from_iter([
            Span::styled(format!(" {chord} "), theme::CURRENT_TAB),
            Span::raw(format!(" {meaning}  ")),
        ]);
        if line.width() + choice.width() > width + 2 {
            lines.push(std::mem::take(&mut line));
        }
        line.spans.extend(choice.spans);
    }
    lines.push(line);
    let height = (lines.len() as u16).min(room.height);
    let area = Rect { y: room.height - height, height, ..room };
    Clear.render(area, buffer);
    Paragraph::new(lines)
        .style(theme::NOTICE)
        .block(Block::new().padding(Padding::horizontal(1)))
        .render(area, buffer);
    area
}
