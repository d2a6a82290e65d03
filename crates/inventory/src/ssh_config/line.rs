//! One line of ssh_config: a keyword and its arguments.

use std::fmt::Display;
use std::time::Duration;

use crate::error::suggest;
use crate::{Error, Origin};

const BLANKS: [char; 4] = [' ', '\t', '\r', '\x0c'];

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// In its usual spelling, once the reader has recognised it.
    pub(super) keyword: String,
    /// All after the keyword, untouched, for the keywords that take a shell command.
    pub(super) raw: String,
    pub(super) words: Vec<String>,
    pub(super) origin: Origin,
}

impl Line {
    /// `None` for a blank line or a comment.
    pub(super) fn parse(text: &str, origin: Origin) -> Result<Option<Self>, Error> {
        let text = text.trim_matches(BLANKS);
        // Otherwise a leading comment would swallow the whole file.
        if text.contains('\r') {
            return Err(origin.error("a line ends in a bare CR; save the file with LF or CRLF"));
        }
        if text.is_empty() || text.starts_with('#') {
            return Ok(None);
        }
        let (keyword, rest) = text.split_at(text.find([' ', '\t', '=']).unwrap_or(text.len()));
        let rest = rest.trim_start_matches(BLANKS);
        let raw = rest.strip_prefix('=').unwrap_or(rest).trim_start_matches(BLANKS);
        let words = split(raw).ok_or_else(|| origin.error("a quote is not closed; close it"))?;
        Ok(Some(Self { keyword: keyword.trim_matches('"').into(), raw: raw.into(), words, origin }))
    }

    pub(super) fn error(&self, message: impl Display) -> Error {
        self.origin.error(format!("{}: {message}", self.keyword))
    }

    pub(super) fn word(&self) -> Result<&str, Error> {
        match &self.words[..] {
            [word] if !word.is_empty() => Ok(word),
            _ => Err(self.error("it takes one value; put quotes around one with spaces")),
        }
    }

    pub(super) fn is_none(&self) -> bool {
        matches!(&self.words[..], [word] if word.eq_ignore_ascii_case("none"))
    }

    pub(super) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Error> {
        let word = self.word()?;
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let advice = suggest(word, choices.iter().map(|&(name, _)| name));
            self.error(format!("{word:?} is not a value for it; {advice}"))
        })
    }

    pub(super) fn flag(&self) -> Result<bool, Error> {
        self.choice(&[("yes", true), ("no", false), ("true", true), ("false", false)])
    }

    pub(super) fn count(&self) -> Result<u32, Error> {
        self.word()?.parse().map_err(|_| self.error("it takes a whole number"))
    }

    /// `None` for zero, which turns a timer off.
    pub(super) fn duration(&self) -> Result<Option<Duration>, Error> {
        self.time(self.word()?)
    }

    pub(super) fn time(&self, word: &str) -> Result<Option<Duration>, Error> {
        let seconds = if word == "none" { Some(0) } else { seconds(word) };
        let seconds = seconds.ok_or_else(|| self.error("it takes a time, such as 30 or 1m30s"))?;
        Ok((seconds > 0).then(|| Duration::from_secs(seconds.into())))
    }
}

/// Splits at blanks, up to a `#` that starts a word. `None` if a quote is left open.
fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, quote) {
            (' ' | '\t', None) => words.extend(word.take()),
            ('#', None) if word.is_none() => break,
            ('\\', _) => {
                // Before anything else it is an ordinary character, as in `DOMAIN\user`.
                let escaped =
                    chars.next_if(|&c| "'\"\\".contains(c) || (c == ' ' && quote.is_none()));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            ('\'' | '"', None) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            _ if quote == Some(c) => quote = None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

fn seconds(text: &str) -> Option<u32> {
    text.split_inclusive(|c: char| !c.is_ascii_digit()).try_fold(0_u32, |total, part| {
        let digits = part.trim_end_matches(|c: char| !c.is_ascii_digit());
        let unit = match &part[digits.len()..] {
            "" | "s" | "S" => 1,
            "m" | "M" => 60,
            "h" | "H" => 60 * 60,
            "d" | "D" => 24 * 60 * 60,
            "w" | "W" => 7 * 24 * 60 * 60,
            _ => return None,
        };
        total.checked_add(digits.parse::<u32>().ok()?.checked_mul(unit)?)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn splits_words_as_ssh_does() {
        for (text, words) in [
            ("Key=a", &["a"][..]),
            ("\tKey = a\tb \r", &["a", "b"]),
            (r#"Key "a b" 'c"d' e\ f g\h"#, &["a b", "c\"d", "e f", r"g\h"]),
            ("Key a#b # it's a comment", &["a#b"]),
            (r#"Key "" "a\"b""#, &["", "a\"b"]),
        ] {
            let line = Line::parse(text, Origin::Default).unwrap().unwrap();
            assert_eq!(line.keyword, "Key");
            assert_eq!(line.words, words);
        }
        assert!(Line::parse("Key 'a", Origin::Default).is_err());
    }

    #[test]
    fn reads_times() {
        let times = ["30", "1m30", "1H1s", "m", "1x", "-1", "99999w"].map(seconds);
        assert_eq!(times, [Some(30), Some(90), Some(3601), None, None, None, None]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_words_come_back(words in prop::collection::vec("[aé #='\"\\\\\t]{0,6}", 0..4)) {
            let quote = |word: &String| format!(" \"{}\"", word.replace('\\', r"\\").replace('"', "\\\""));
            prop_assert_eq!(split(&words.iter().map(quote).collect::<String>()), Some(words));
        }
    }
}
