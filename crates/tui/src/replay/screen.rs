//! Drawing a recording's screen, with a status line.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sessmux_vt::Size;

use super::deck::Deck;
use crate::chrome::hints::shorten;
use crate::chrome::theme;
use crate::draw::{Canvas, Palette};

/// The alternate screen, with no wrapping. Pastes are marked, so that they are not taken for keys.
pub(super) const ENTER: &[u8] = b"\x1b[22;0t\x1b[?1049h\x1b[?7l\x1b[?2004h";
const KEYS: [(&str, &str); 4] = [("q", "quit"), ("←→", "seek"), ("+-", "speed"), (",.", "step")];

pub(super) struct Screen {
    canvas: Canvas,
    palette: Palette,
    pub(super) has_status: bool,
    /// How long the recording is, once that is known.
    pub(super) length: Option<Duration>,
    /// The first row that shows, of a recording that is too high.
    top: u16,
}

impl Screen {
    pub(super) fn new(size: Size, palette: Palette) -> Self {
        let mut screen =
            Self { canvas: Canvas::new(size), palette, has_status: true, length: None, top: 0 };
        screen.resize(size);
        screen
    }

    pub(super) fn resize(&mut self, size: Size) {
        self.canvas = Canvas::new(size);
        self.canvas.set_palette(&self.palette);
    }

    pub(super) fn draw(&mut self, deck: &Deck, out: &mut Vec<u8>) {
        let (whole, cursor) = (self.canvas.area(), deck.terminal.cursor());
        let rows = whole.height - u16::from(self.has_status && whole.height > 1);
        let mut buffer = Buffer::empty(whole);
        if !deck.is_seeking {
            let size = deck.terminal.size();
            self.top = self.top.clamp((cursor.row + 1).saturating_sub(rows), cursor.row);
            self.top = self.top.min(size.rows.saturating_sub(rows));
            self.canvas.paint_widgets(&buffer, whole);
            for span in Rect::new(0, 0, whole.width, rows.min(size.rows)).rows() {
                self.canvas.paint(span, deck.terminal.cells(self.top + span.y));
            }
        }
        if rows < whole.height {
            let area = Rect::new(0, rows, whole.width, 1);
            self.status(deck, area, &mut buffer);
            self.canvas.paint_widgets(&buffer, area);
        }
        out.extend(b"\x1b[?2026h\x1b[?25l");
        self.canvas.flush(out);
        if cursor.visible && !deck.is_seeking && cursor.column < whole.width {
            self.canvas.move_cursor(cursor.column, cursor.row - self.top, out);
            out.extend(b"\x1b[?25h");
        }
        out.extend(b"\x1b[?2026l");
    }

    fn status(&self, deck: &Deck, area: Rect, buffer: &mut Buffer) {
        let (state, style, space) = match &deck.end {
            Some(Err(_)) => ("BROKEN", theme::NOTICE, "again"),
            Some(_) if deck.cast.is_cut() => ("CUT SHORT", theme::NOTICE, "again"),
            Some(_) => ("ENDED", theme::CURRENT_TAB, "again"),
            None if deck.is_seeking => ("SEEKING", theme::ACCENT, "pause"),
            None if deck.is_paused => ("PAUSED", theme::NOTICE, "play"),
            None => ("PLAYING", theme::ACCENT, "pause"),
        };
        let position = deck.position.min(self.length.unwrap_or(Duration::MAX));
        let mut facts = format!(" {}", clock(position));
        facts.extend(self.length.map(|length| format!("/{}", clock(length))));
        facts += &format!("  {}x", deck.speed);
        let size = deck.terminal.size();
        if size.columns > area.width || size.rows > area.y {
            facts += &format!("  needs {}x{}", size.columns, size.rows + 1);
        }
        let mut left = Line::from(vec![Span::styled(format!(" {state} "), style), facts.into()]);
        let (mut room, mut right) = (usize::from(area.width), Line::default());
        room = room.saturating_sub(left.width() + 2);
        let all = [KEYS[0], ("Space", space)].into_iter().chain(KEYS.into_iter().skip(1));
        for (key, meaning) in all {
            let hint = [Span::styled(key, theme::STATUS.bold()), format!(" {meaning}  ").into()];
            let Some(rest) = room.checked_sub(hint.iter().map(Span::width).sum()) else { break };
            room = rest;
            right.extend(hint);
        }
        if room > 8 {
            let name = deck.cast.path.file_name().unwrap_or_default().to_string_lossy();
            left.push_span(format!(
                "  {}",
                shorten(&name.replace(char::is_control, "?"), room - 2)
            ));
        }
        buffer.set_style(area, theme::STATUS);
        left.render(area, buffer);
        right.right_aligned().render(area, buffer);
    }
}

fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}
