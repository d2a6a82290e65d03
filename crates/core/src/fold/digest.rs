//! One screen, reduced to what it is compared by.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Session, State};

/// How much of an output that has scrolled off the screen is compared too.
const HISTORY_ROWS: usize = 500;
/// What stands for any masked text. No screen holds a control character.
const MASKED: &str = "\0";

/// A shell's or a device's prompt, at the start of a line.
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[\w.()/@:-]+[#>]|.{0,200}?[$#>%❯](?: |$))").expect("it is valid")
});
/// The host's name in a prompt, which may be another than the inventory's.
static CALLS_ITSELF: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@([\w.-]+)|^([\w.-]+)(?:\([\w-]+\))?[#>]").expect("it is valid"));

pub(super) struct Digest {
    pub(super) state: State,
    pub(super) activity: Option<String>,
    pub(super) lines: Vec<Line>,
    /// The key if every line is compared with the host's names masked.
    masked_key: u64,
    /// The indices of the lines that hold those names, other than in a prompt.
    naming: Vec<usize>,
}

pub(super) struct Line {
    pub(super) text: String,
    /// Its rows, counted from the cursor's.
    pub(super) rows: Range<i32>,
    literal: u64,
    masked: u64,
}

/// How often each line stands on the screens of a tab.
#[derive(Default)]
pub(super) struct Tally(HashMap<u64, u32>);

impl Digest {
    pub(super) fn of(session: &Session, masks: &[Regex]) -> Self {
        let state = session.state();
        let whole = |text: String| text.lines().map(|line| (line.to_owned(), 1..1)).collect();
        let texts: Vec<_> = match state {
            State::Ended => whole(session.reason().unwrap_or_default()),
            State::Connecting => Vec::new(),
            State::Asking | State::Live => {
                let read = session.examine(|terminal| {
                    (i32::from(terminal.cursor().row), terminal.lines_since_mark(HISTORY_ROWS))
                });
                let (cursor, lines) = read.unwrap_or_default();
                lines
                    .into_iter()
                    .map(|line| (line.text, line.rows.start - cursor..line.rows.end - cursor))
                    .collect()
            }
        };
        Self::new(state, session.activity(), texts, session.names(), masks)
    }

    pub(super) fn new(
        state: State,
        activity: Option<String>,
        mut texts: Vec<(String, Range<i32>)>,
        mut names: Vec<String>,
        masks: &[Regex],
    ) -> Self {
        texts.drain(..typed_ahead(&texts));
        let prompts = [texts.first(), texts.last()]
            .into_iter()
            .flatten()
            .filter_map(|(text, _)| PROMPT.find(text));
        let own = prompts.filter_map(|prompt| {
            CALLS_ITSELF.captures(prompt.as_str())?.iter().skip(1).flatten().next()
        });
        names.extend(own.map(|name| name.as_str().to_owned()));
        let short = names
            .iter()
            .filter_map(|name| name.split_once('.'))
            .filter(|(first, _)| first.contains(char::is_alphabetic));
        names.extend(Vec::from_iter(short.map(|(first, _)| first.to_owned())));
        names.retain(|name| !name.is_empty());
        names.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        names.dedup();

        let lines: Vec<_> =
            texts.into_iter().map(|(text, rows)| Line::new(text, rows, &names, masks)).collect();
        let rest = hash((
            state as u8,
            activity.as_deref().map(|text| without_names(text, &names)),
            lines.len(),
        ));
        let masked_key = lines
            .iter()
            .enumerate()
            .fold(rest, |key, (index, line)| key ^ hash((index, line.masked)));
        let naming =
            (0..lines.len()).filter(|&index| lines[index].literal != lines[index].masked).collect();
        Self { state, activity, lines, masked_key, naming }
    }

    /// The same for screens that are the same.
    pub(super) fn key(&self, tally: &Tally) -> u64 {
        self.naming.iter().fold(self.masked_key, |key, &index| {
            let line = &self.lines[index];
            key ^ hash((index, line.masked)) ^ hash((index, tally.key(line)))
        })
    }
}

/// How many lines came between an Enter that was typed ahead and the prompt that read it.
fn typed_ahead(texts: &[(String, Range<i32>)]) -> usize {
    let [earlier @ .., (last, _)] = texts else { return 0 };
    let Some(prompt) = PROMPT.find(last).map(|prompt| prompt.as_str().trim_end()) else { return 0 };
    // The prompt may have changed, and `#` alone also starts a comment.
    if prompt.len() < 3 || earlier.first().is_some_and(|(first, _)| PROMPT.is_match(first)) {
        return 0;
    }
    earlier.iter().position(|(text, _)| text.starts_with(prompt)).unwrap_or(0)
}

impl Line {
    fn new(text: String, rows: Range<i32>, names: &[String], masks: &[Regex]) -> Self {
        let mut compared = Cow::from(&text);
        for mask in masks {
            if let Cow::Owned(masked) = mask.replace_all(&compared, MASKED) {
                compared = masked.into();
            }
        }
        let masked = without_names(&compared, names);
        let (literal, masked) = match masked {
            Cow::Borrowed(same) => (hash_words(same), None),
            Cow::Owned(masked) => {
                let (prompt, rest) =
                    compared.split_at(PROMPT.find(&compared).map_or(0, |prompt| prompt.end()));
                (hash_words(&(without_names(prompt, names) + rest)), Some(hash_words(&masked)))
            }
        };
        Self { literal, masked: masked.unwrap_or(literal), text, rows }
    }
}

impl Tally {
    pub(super) fn add(&mut self, digest: &Digest) {
        keys(digest).for_each(|key| *self.0.entry(key).or_default() += 1);
    }

    pub(super) fn remove(&mut self, digest: &Digest) {
        for key in keys(digest) {
            if let Some(count) = self.0.get_mut(&key) {
                *count -= 1;
                if *count == 0 {
                    self.0.remove(&key);
                }
            }
        }
    }

    /// A host's own name is masked, unless as many hosts print that very name as print their own,
    /// as they do after `ping web1`.
    pub(super) fn key(&self, line: &Line) -> u64 {
        let is_literal =
            line.literal != line.masked && self.0.get(&line.literal) >= self.0.get(&line.masked);
        if is_literal { line.literal } else { line.masked }
    }
}

fn keys(digest: &Digest) -> impl Iterator<Item = u64> {
    let literal = digest.naming.iter().map(|&index| digest.lines[index].literal);
    digest.lines.iter().map(|line| line.masked).chain(literal)
}

/// Whole words only: `web1` is no part of `web10`.
fn without_names<'a>(text: &'a str, names: &[String]) -> Cow<'a, str> {
    let mut text = Cow::from(text);
    for name in names {
        if !text.contains(name) {
            continue;
        }
        let (mut masked, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(name) {
            let end = start + name.len();
            if !text[..start].ends_with(char::is_alphanumeric)
                && !text[end..].starts_with(char::is_alphanumeric)
            {
                masked.extend([&text[copied..start], MASKED]);
                copied = end;
            }
        }
        if copied > 0 {
            text = (masked + &text[copied..]).into();
        }
    }
    text
}

/// Columns line up differently after names of different lengths, so only the indent counts.
fn hash_words(text: &str) -> u64 {
    let (mut hasher, words) = (DefaultHasher::new(), text.trim_start_matches(' '));
    hasher.write_usize(text.len() - words.len());
    words
        .split("  ")
        .map(|part| part.trim_start_matches(' '))
        .filter(|part| !part.is_empty())
        .for_each(|part| {
            hasher.write(part.as_bytes());
            hasher.write(b" ");
        });
    hasher.finish()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
