//! Texts that have to fit a row.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme;

/// Keys with what they do, as many as fit.
pub(crate) fn hints<'a>(keys: &[(&str, &str)], width: usize) -> Line<'a> {
    let mut line = Line::default();
    for (key, meaning) in keys {
        if line.width() + key.width() + meaning.width() + 3 <= width {
            line.push_span(Span::styled(format!(" {key}"), theme::FOCUS.bold()));
            line.push_span(Span::styled(format!(" {meaning} "), Style::reset()));
        }
    }
    line
}

/// With an ellipsis, if it is wider than `width`.
pub(crate) fn shorten(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let kept = text.graphemes(true).take_while(|part| {
        used += part.width();
        used < width
    });
    kept.chain(["…"]).collect()
}

/// Shortened or filled with blanks, to just `width`.
pub(crate) fn pad(text: &str, width: usize) -> String {
    let text = if width == 0 { String::new() } else { shorten(text, width) };
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}
