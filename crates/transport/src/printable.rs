//! Makes text from a server or a command fit to show.

/// The most characters kept of one text: a few screens of banner.
const LIMIT: usize = 8192;

/// Keeps line feeds, and drops whatever else could move the cursor or reorder the text.
pub(crate) fn lines(text: &str) -> String {
    let shown = text.chars().map(|c| if c == '\t' { ' ' } else { c });
    shown.filter(|&c| c == '\n' || !(c.is_control() || reorders(c))).take(LIMIT).collect()
}

/// As [`lines`], on one line.
pub(crate) fn line(text: &str) -> String {
    lines(text).replace('\n', " ")
}

/// With an ellipsis, if it has over `most` characters.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// One word for a shell.
pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn reorders(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_go_and_text_stays() {
        let text = "a\x1b[2J\u{9b}\x07\u{202e}é\r\n中\tb";
        assert_eq!(lines(text), "a[2Jé\n中 b");
        assert_eq!(line(text), "a[2Jé 中 b");
        assert_eq!(lines(&"é".repeat(3 * LIMIT)).chars().count(), LIMIT);
    }
}
