//! Searching one pane, while the pattern is typed and after.

use std::collections::VecDeque;
use std::ops::Range;

use sessmux_core::Input;
use sessmux_vt::{Search, Snapshot};

use super::press::Effect;
use super::reader::Reader;
use super::{unblocked, words};
use crate::editor::Editor;
use crate::line::{self, Edit};
use crate::typing::{key_name, without_keypad};

/// Matches beyond this many are found and marked, but not counted.
const MOST_COUNTED: usize = 100_000;
const MOST_PATTERNS: usize = 50;
/// In characters.
const LONGEST_PATTERN: usize = 200;

/// Takes a key for a pattern. What would make that too long is ignored.
pub(super) fn edit_pattern(pattern: &mut Editor, input: &Input) -> Edit {
    let edit = line::ask(pattern, input);
    let excess = pattern.text().chars().count().saturating_sub(LONGEST_PATTERN);
    pattern.erase(excess);
    edit
}

/// What was searched for, the newest first.
#[derive(Default)]
pub(super) struct Patterns(VecDeque<String>);

impl Patterns {
    pub(super) fn remember(&mut self, pattern: &str) {
        self.0.retain(|old| old != pattern);
        self.0.push_front(pattern.into());
        self.0.truncate(MOST_PATTERNS);
    }
}

pub(super) struct Found {
    pub(super) pattern: String,
    pub(super) search: Search,
    pub(super) backward: bool,
    /// Where the matches start.
    starts: Vec<usize>,
    /// The one that the cursor went to last.
    pub(super) current: Option<Range<usize>>,
}

impl Found {
    pub(super) fn new(pattern: &str, backward: bool, snapshot: &Snapshot) -> Option<Self> {
        let (search, text) = (Search::new(pattern)?, snapshot.text());
        let starts = unblocked(text.len(), || {
            search.matches(text, 0..text.len()).map(|it| it.start).take(MOST_COUNTED + 1).collect()
        });
        Some(Self { pattern: pattern.into(), search, backward, starts, current: None })
    }

    /// Such as `3 of 17`.
    pub(super) fn tally(&self) -> String {
        let index = self.current.as_ref().and_then(|it| self.starts.binary_search(&it.start).ok());
        let tally = match (self.starts.len(), index) {
            (0, _) => "no match".into(),
            (count, _) if count > MOST_COUNTED => format!("over {MOST_COUNTED} matches"),
            (count, Some(index)) => format!("{} of {count}", index + 1),
            (1, None) => "1 match".into(),
            (count, None) => format!("{count} matches"),
        };
        if self.search.is_literal() { tally + ", as plain text" } else { tally }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asking {
    Pattern { backward: bool },
    Row,
}

pub(super) struct Prompt {
    pub(super) asking: Asking,
    pub(super) typed: Editor,
    /// The offsets of the top and of the cursor, for Escape to go back to.
    before: (usize, usize),
    /// Where the search starts.
    from: usize,
    /// Which earlier pattern shows.
    recalled: Option<usize>,
    earlier: Option<Found>,
}

impl Reader {
    pub(super) fn ask_pattern(&mut self, backward: bool) {
        let earlier = self.found.take();
        self.ask(Asking::Pattern { backward }, earlier);
    }

    pub(super) fn ask_row(&mut self) {
        self.ask(Asking::Row, None);
    }

    fn ask(&mut self, asking: Asking, earlier: Option<Found>) {
        let from = self.offset();
        let before = (self.snapshot.span(self.top).start, from);
        let typed = Editor::default();
        self.prompt = Some(Prompt { asking, typed, before, from, recalled: None, earlier });
    }

    pub(super) fn answer(&mut self, input: &Input, patterns: &mut Patterns) -> Effect {
        let Some(mut prompt) = self.prompt.take() else { return Effect::None };
        let input = &without_keypad(input);
        let Asking::Pattern { backward } = prompt.asking else {
            return self.answer_row(prompt, input);
        };
        let name = key_name(input);
        let typed = prompt.typed.text().to_owned();
        let edit = match name.as_str() {
            "C-r" | "C-s" if !typed.is_empty() => {
                let backward = name == "C-r";
                prompt.asking = Asking::Pattern { backward };
                self.found.iter_mut().for_each(|found| found.backward = backward);
                self.search_again(false, 1, patterns);
                prompt.from = self.offset() + usize::from(backward);
                Edit::Editing
            }
            "Up" | "Down" | "C-r" | "C-s" => {
                prompt.recall(name != "Down", patterns);
                Edit::Editing
            }
            _ => edit_pattern(&mut prompt.typed, input),
        };
        match edit {
            Edit::Editing => {
                if prompt.typed.text() != typed {
                    self.go_back(&prompt);
                    self.found = Found::new(prompt.typed.text(), backward, &self.snapshot);
                    self.go_to_match(prompt.from, backward);
                }
                self.prompt = Some(prompt);
            }
            Edit::Refused(why) => {
                self.prompt = Some(prompt);
                return Effect::Say(why.into());
            }
            Edit::Cancelled => {
                self.go_back(&prompt);
                self.found = prompt.earlier;
            }
            Edit::Entered if typed.is_empty() => {
                self.found =
                    patterns.0.front().and_then(|it| Found::new(it, backward, &self.snapshot));
                return self.search_again(false, 1, patterns);
            }
            Edit::Entered => patterns.remember(&typed),
        }
        Effect::None
    }

    fn answer_row(&mut self, mut prompt: Prompt, input: &Input) -> Effect {
        match (line::ask(&mut prompt.typed, input), prompt.typed.text().trim().parse::<usize>()) {
            (Edit::Editing | Edit::Refused(_), _) => self.prompt = Some(prompt),
            (Edit::Cancelled, _) => {}
            (Edit::Entered, Ok(up)) => {
                let top = self.last_top().saturating_sub(up);
                self.turn(top.cast_signed() - self.top.cast_signed());
            }
            (Edit::Entered, Err(_)) => return Effect::Say("Give a number of rows".into()),
        }
        Effect::None
    }

    fn go_back(&mut self, prompt: &Prompt) {
        self.top = self.snapshot.row_of(prompt.before.0).min(self.last_top());
        self.go_to(prompt.before.1);
    }

    /// Without a search in this pane, it takes the last pattern from anywhere.
    pub(super) fn search_again(
        &mut self,
        reversed: bool,
        count: usize,
        patterns: &Patterns,
    ) -> Effect {
        if self.found.is_none() {
            self.found = patterns.0.front().and_then(|last| Found::new(last, true, &self.snapshot));
        }
        let Some(found) = &self.found else {
            return Effect::Say("Nothing has been searched for; ? searches up".into());
        };
        let (backward, mut wrapped) = (found.backward != reversed, false);
        for _ in 0..(count - 1) % found.starts.len().max(1) + 1 {
            let at = self.offset();
            let from = if backward { at } else { self.snapshot.after(at) };
            let Some(start) = self.go_to_match(from, backward) else { break };
            wrapped |= backward == (start >= from);
        }
        Effect::Say(match (wrapped, backward) {
            (false, _) => String::new(),
            (true, true) => "The search went on from the bottom".into(),
            (true, false) => "The search went on from the top".into(),
        })
    }

    pub(super) fn search_word(&mut self, backward: bool, patterns: &mut Patterns) -> Effect {
        let word = words::around(self.snapshot.text(), self.offset());
        let pattern = Search::quote(self.snapshot.text()[word.clone()].trim());
        if pattern.is_empty() {
            return Effect::Say("There is no word under the cursor".into());
        }
        patterns.remember(&pattern);
        self.found = Found::new(&pattern, backward, &self.snapshot);
        self.go_to(word.start);
        self.search_again(false, 1, patterns)
    }

    pub(super) fn go_to_match(&mut self, from: usize, backward: bool) -> Option<usize> {
        let (found, text) = (self.found.as_mut()?, self.snapshot.text());
        found.current = match (found.starts.is_empty(), backward) {
            (true, _) => None,
            (_, true) => unblocked(text.len(), || found.search.previous(text, from)),
            (_, false) => unblocked(text.len(), || found.search.next(text, from)),
        };
        let start = found.current.as_ref()?.start;
        self.jump_to(start);
        Some(start)
    }

    pub(super) fn match_at_cursor(&self) -> Option<String> {
        let current = self.found.as_ref()?.current.clone()?;
        current.contains(&self.offset()).then(|| self.snapshot.text()[current].into())
    }
}

impl Prompt {
    fn recall(&mut self, older: bool, patterns: &Patterns) {
        let index = match (self.recalled, older) {
            (None, false) => return,
            (None, true) => Some(0),
            (Some(index), true) => Some(index + 1),
            (Some(index), false) => index.checked_sub(1),
        };
        match index.map(|index| patterns.0.get(index)) {
            Some(None) => {}
            text => {
                (self.typed, self.recalled) =
                    (line::holding(text.flatten().map_or("", String::as_str)), index)
            }
        }
    }
}
