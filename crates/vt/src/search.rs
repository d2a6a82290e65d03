//! Searching the text of a snapshot. A match is never empty, and never leaves its line.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

/// The most memory that a compiled pattern may take.
const SIZE_LIMIT: usize = 4 << 20;

/// A regular expression, which ignores case unless it has a capital.
#[derive(Clone)]
pub struct Search {
    regex: Regex,
    is_literal: bool,
}

impl Search {
    /// What is no valid expression, such as one half typed, is looked for as it stands. `None` if
    /// it is empty, or too large even so.
    pub fn new(pattern: &str) -> Option<Self> {
        let build = |pattern: &str, is_literal| {
            let mut builder = RegexBuilder::new(pattern);
            let regex = builder.case_insensitive(!has_capital(pattern)).size_limit(SIZE_LIMIT);
            Some(Self { regex: regex.build().ok()?, is_literal })
        };
        if pattern.is_empty() {
            return None;
        }
        build(pattern, false).or_else(|| build(&Self::quote(pattern), true))
    }

    /// The pattern that matches just this text.
    pub fn quote(text: &str) -> String {
        regex::escape(text)
    }

    /// Whether the pattern was no valid expression.
    pub fn is_literal(&self) -> bool {
        self.is_literal
    }

    /// The matches in the lines of `text` that `lines` covers, in order.
    pub fn matches<'a>(
        &'a self,
        text: &'a str,
        lines: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut next = lines.start;
        text[lines].split('\n').flat_map(move |line| {
            let start = next;
            next += line.len() + 1;
            self.in_line(line, start)
        })
    }

    /// The first match that starts at `from` or after it, or else the first of all.
    pub fn next(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let line = line_start(text, from);
        let later = self.matches(text, line..text.len()).find(|found| found.start >= from);
        later.or_else(|| self.matches(text, 0..line_end(text, from)).next())
    }

    /// The last match that starts before `from`, or else the last of all.
    pub fn previous(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let last_before = |lines: Range<usize>, limit: usize| {
            let mut next = lines.end + 1;
            text[lines].rsplit('\n').find_map(|line| {
                next -= line.len() + 1;
                self.in_line(line, next).take_while(|found| found.start < limit).last()
            })
        };
        last_before(0..line_end(text, from), from)
            .or_else(|| last_before(line_start(text, from)..text.len(), usize::MAX))
    }

    /// The first match of each line that has one, from the last line up.
    pub fn lines_upwards<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut next = text.len() + 1;
        text.rsplit('\n').filter_map(move |line| {
            next -= line.len() + 1;
            self.in_line(line, next).next()
        })
    }

    fn in_line(&self, line: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
        let found = self.regex.find_iter(line).filter(|found| !found.is_empty());
        found.map(move |found| start + found.start()..start + found.end())
    }
}

/// The letter of an escape such as `\S` is none.
fn has_capital(pattern: &str) -> bool {
    let mut is_escaped = false;
    pattern.chars().any(|character| {
        let was_escaped = is_escaped;
        is_escaped = character == '\\' && !was_escaped;
        character.is_uppercase() && !was_escaped
    })
}

fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset.min(text.len())]).map_or(0, |at| at + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    let offset = offset.min(text.len());
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}
