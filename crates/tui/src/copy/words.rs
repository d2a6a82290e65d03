//! Words and brackets in a text. Places are byte offsets.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

/// Besides letters and digits, a double click takes these: all of a path, an address or a URL.
const IN_NAMES: &str = "_-./:@~+%?&#";
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

/// Where a word ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    Punctuation,
    Space,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Word,
    Punctuation,
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character.width() == Some(0)
}

fn class(character: char, until: Until) -> Class {
    match character {
        _ if character.is_whitespace() => Class::Space,
        _ if until == Until::Space || is_letter(character) => Class::Word,
        _ => Class::Punctuation,
    }
}

fn skip(text: &str, from: usize, skips: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(skips).len()
}

fn skip_back(text: &str, from: usize, skips: impl Fn(char) -> bool) -> usize {
    text[..from].trim_end_matches(skips).len()
}

/// The end of the word, or of the blanks, at `from`.
fn run_end(text: &str, from: usize, until: Until) -> usize {
    let first = text[from..].chars().next().map(|first| class(first, until));
    skip(text, from, |character| Some(class(character, until)) == first)
}

pub(super) fn next_start(text: &str, from: usize, until: Until) -> usize {
    skip(text, run_end(text, from, until), char::is_whitespace)
}

/// Just past the next word.
pub(super) fn next_end(text: &str, from: usize, until: Until) -> usize {
    run_end(text, skip(text, from, char::is_whitespace), until)
}

pub(super) fn previous_start(text: &str, from: usize, until: Until) -> usize {
    let end = skip_back(text, from, char::is_whitespace);
    let last = text[..end].chars().next_back().map(|last| class(last, until));
    skip_back(text, end, |character| Some(class(character, until)) == last)
}

/// What a double click takes. That leaves out a full stop or a colon at its end.
pub(super) fn around(text: &str, at: usize) -> Range<usize> {
    let is_part = |character| is_letter(character) || IN_NAMES.contains(character);
    match text[at..].chars().next() {
        None | Some('\n') => at..at,
        Some(first) if is_part(first) => {
            let end = skip_back(text, skip(text, at, is_part), |last| ".:?".contains(last));
            skip_back(text, at, is_part)..end.max(at + first.len_utf8())
        }
        Some(first) => at..skip(text, at + first.len_utf8(), |mark| mark.width() == Some(0)),
    }
}

/// The partner of the first bracket in `within`.
pub(super) fn partner(text: &str, within: Range<usize>) -> Option<usize> {
    let (at, own, (open, close)) = text[within.clone()].char_indices().find_map(|(at, own)| {
        let pair = BRACKETS.into_iter().find(|pair| pair.0 == own || pair.1 == own)?;
        Some((within.start + at, own, pair))
    })?;
    let mut depth = 0;
    let balances = |character: char| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    };
    match own == open {
        true => text[at..].find(balances).map(|found| at + found),
        false => text[..=at].rfind(balances),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_click_takes_a_whole_name() {
        let text = "see (/var/log/é.log): web1.example.com.\n";
        let word = |at| &text[around(text, at)];
        assert_eq!(
            [word(1), word(4), word(8), word(25)],
            ["see", "(", "/var/log/é.log", "web1.example.com"]
        );
        assert_eq!(word(text.len() - 1), "");
    }

    #[test]
    fn brackets_nest_across_lines() {
        let text = "f(a(b)\n) ]\n";
        assert_eq!(partner(text, 0..6), Some(7));
        assert_eq!(partner(text, 7..10), Some(1));
        assert_eq!(partner(text, 8..10), None);
    }
}
