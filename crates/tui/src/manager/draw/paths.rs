//! Where a path that is too long for a row is broken.

use unicode_width::UnicodeWidthStr;

/// Breaks long words after a `/`, or else before a line number, part of which would mislead.
pub(super) fn break_long(text: &str, width: usize) -> String {
    let mut broken = String::new();
    for word in text.split_inclusive([' ', '\n']) {
        let mut used = 0;
        for part in word.split_inclusive('/') {
            let stem = part.trim_end().trim_end_matches(':');
            let number = stem.rfind(':').filter(|_| part.trim_end().width() > width);
            let (name, number) = part.split_at(number.unwrap_or(part.len()));
            for piece in [name, number] {
                let needed = piece.trim_end().width();
                if used > 0 && needed > 0 && used + needed > width {
                    broken.push('\n');
                    used = 0;
                }
                broken += piece;
                used += needed;
            }
        }
    }
    broken
}

#[test]
fn a_line_number_stays_whole() {
    for (text, width, broken) in [
        ("~/.config/sessmux/config.toml:15", 32, "~/.config/sessmux/config.toml:15"),
        ("~/.config/sessmux/config.toml:15", 31, "~/.config/sessmux/\nconfig.toml:15"),
        ("at ~/config.toml:15: a/b  c/ d", 13, "at ~/config.toml\n:15: a/b  c/ d"),
    ] {
        assert_eq!(break_long(text, width), broken);
    }
}
