//! Finding patterns in a stream of output, however it is split into reads.

mod detector;
mod pattern;
mod plain;
mod scanner;
#[cfg(test)]
mod tests;

use detector::Detector;
pub(crate) use pattern::Pattern;
pub(crate) use plain::Plain;
pub(crate) use scanner::{Piece, Scanner};

/// The most text that may wait for a match.
pub(crate) const TEXT_LIMIT: usize = 128 << 20;
/// How much text before the last match is kept, for error messages and to know the prompt.
const REMEMBERED: usize = 8 << 10;
/// Patterns advance together by this much, so that none scans far past the match of another.
const STRIDE: usize = 512;

/// Plain text, of which a first part was consumed by matches.
#[derive(Default)]
pub(crate) struct Matcher {
    text: String,
    consumed: usize,
}

/// One wait for any of several patterns. It is spent once text is consumed.
pub(crate) struct Search {
    detectors: Vec<Detector>,
    scanned: usize,
}

/// A pattern that matches, before its text is consumed.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub(crate) index: usize,
    /// It leans on the end of the text, as `$` does, so more text could undo it.
    pub(crate) is_tentative: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Match {
    /// Which pattern matched, from 0.
    pub(crate) index: usize,
    pub(crate) before: String,
    /// The whole match, and then each group.
    pub(crate) groups: Vec<Option<String>>,
}

/// What stands after the last line break.
pub(crate) fn last_line(text: &str) -> &str {
    text.rsplit(['\n', '\r']).next().unwrap_or_default()
}

impl Matcher {
    pub(crate) fn push(&mut self, text: &str) {
        if self.consumed > 2 * REMEMBERED && self.consumed > self.text.len() / 2 {
            let cut = self.text.floor_char_boundary(self.consumed - REMEMBERED);
            self.text = self.text[cut..].into();
            self.consumed -= cut;
        }
        self.text.push_str(text);
    }

    pub(crate) fn unread(&self) -> &str {
        &self.text[self.consumed..]
    }

    /// The end of the text, consumed or not.
    pub(crate) fn recent(&self) -> &str {
        &self.text[self.text.floor_char_boundary(self.text.len().saturating_sub(REMEMBERED))..]
    }

    pub(crate) fn last_line(&self) -> &str {
        last_line(self.recent())
    }

    pub(crate) fn consume(&mut self, length: usize) {
        self.consumed += length;
    }

    pub(crate) fn consume_all(&mut self) {
        self.consumed = self.text.len();
    }

    /// Lets patterns see the whole last line again.
    pub(crate) fn unconsume_last_line(&mut self) {
        self.consumed = self.consumed.min(self.text.len() - self.last_line().len());
    }

    /// Consumes the text up to the end of the match that was sighted.
    pub(crate) fn take(&mut self, search: &Search, sighting: Sighting) -> Match {
        let (index, text) = (sighting.index, self.unread());
        let mut found = Match { index, before: String::new(), groups: vec![Some(String::new())] };
        // The automata also see an empty match inside a character, which this does not.
        if let Some(captures) = search.detectors[index].pattern().regex().captures(text) {
            let whole = captures.get_match().range();
            found.before = text[..whole.start].into();
            found.groups = captures.iter().map(|group| Some(group?.as_str().into())).collect();
            self.consume(whole.end);
        }
        found
    }
}

impl Search {
    pub(crate) fn new(patterns: &[Pattern]) -> Self {
        Self { detectors: patterns.iter().map(Detector::new).collect(), scanned: 0 }
    }

    /// Scans what is new. The pattern whose match ends first wins, as it would byte by byte.
    pub(crate) fn scan(&mut self, matcher: &Matcher) -> Option<Sighting> {
        let text = matcher.unread().as_bytes();
        loop {
            self.scanned = text.len().min(self.scanned + STRIDE);
            let ends = self.detectors.iter_mut().enumerate();
            let ends = ends.filter_map(|(index, it)| Some((it.scan(text, self.scanned)?, index)));
            if let Some((end, index)) = ends.min() {
                let looks_ahead = self.detectors[index].pattern().looks_ahead();
                return Some(Sighting { index, is_tentative: looks_ahead && end == text.len() });
            }
            if self.scanned == text.len() {
                return None;
            }
        }
    }
}

/// A pattern that is looked for without end, in a window of bounded size.
pub(crate) struct Standing {
    pattern: Pattern,
    matcher: Matcher,
    search: Search,
}

impl Standing {
    /// The longest match that is sure to be seen.
    const WINDOW: usize = 64 << 10;

    pub(crate) fn new(pattern: Pattern) -> Result<Self, String> {
        if pattern.regex().is_match("") {
            return Err(format!("{pattern} matches empty text, so it would fire without end"));
        }
        let search = Search::new(std::slice::from_ref(&pattern));
        Ok(Self { pattern, matcher: Matcher::default(), search })
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub(crate) fn push(&mut self, text: &str) {
        self.matcher.push(text);
    }

    pub(crate) fn next(&mut self) -> Option<Match> {
        let found = self.search.scan(&self.matcher).map(|it| self.matcher.take(&self.search, it));
        let unread = self.matcher.unread();
        match &found {
            // Such as `\b`, which would match at the same place for ever.
            Some(found) if found.groups[0].as_ref().is_some_and(String::is_empty) => {
                self.matcher.consume(unread.ceil_char_boundary(1));
            }
            Some(_) => {}
            None if unread.len() > 2 * Self::WINDOW => {
                let cut = unread.floor_char_boundary(unread.len() - Self::WINDOW);
                // From the end of a line, where `(?m)^` finds no false start.
                let line_end = unread[..cut].rfind('\n').filter(|end| *end > Self::WINDOW / 2);
                self.matcher.consume(line_end.unwrap_or(cut));
            }
            None => return None,
        }
        self.search = Search::new(std::slice::from_ref(&self.pattern));
        found
    }
}
