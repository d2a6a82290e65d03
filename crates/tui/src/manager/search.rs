//! Which hosts fit what was typed.

use std::cmp::Reverse;
use std::collections::HashSet;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Matcher, Utf32Str};
use sessmux_inventory::{Entry, spell_out, wildcard_match};

/// Every word must fit.
#[derive(Default)]
pub(super) struct Search {
    text: String,
    words: Vec<Word>,
}

enum Word {
    /// Scattered through the name, or whole in the address, the group or a tag.
    Fuzzy(Atom, String),
    /// A tag or a group, or else the start of one.
    Label { text: String, is_whole: bool },
    /// As in HOSTS.
    Patterns { names: HashSet<String>, globs: Vec<String> },
}

impl Word {
    fn new(word: &str, entries: &[Entry]) -> Self {
        if let Some(text) = word.strip_prefix('@') {
            let is_whole = entries.iter().any(|entry| labels(entry).any(|label| label == text));
            return Self::Label { text: text.into(), is_whole };
        }
        if word.contains(['*', '?', '[', ',']) {
            let list = [word.to_owned()];
            let spelt =
                spell_out(&list).unwrap_or_default().into_iter().flat_map(|(_, names)| names);
            let (mut globs, names): (Vec<_>, Vec<_>) =
                spelt.partition(|it| it.contains(['*', '?']));
            if globs.len() > 100 {
                globs.clear();
            }
            return Self::Patterns { names: names.into_iter().collect(), globs };
        }
        let atom =
            Atom::new(word, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy, false);
        Self::Fuzzy(atom, word.to_lowercase())
    }

    fn score(&self, entry: &Entry, name: Utf32Str, matcher: &mut Matcher) -> Option<u32> {
        match self {
            Self::Fuzzy(atom, text) => {
                atom.score(name, matcher).map(|it| u32::from(it) + 1).or_else(|| {
                    let mut others = entry.tags.iter().chain(&entry.group).chain([&entry.address]);
                    others.any(|other| other.to_lowercase().contains(text)).then_some(0)
                })
            }
            Self::Label { text, is_whole } => labels(entry)
                .any(|label| label == text || !is_whole && label.starts_with(text))
                .then_some(0),
            Self::Patterns { names, globs } => (names.contains(&entry.name)
                || globs.iter().any(|glob| wildcard_match(glob, &entry.name)))
            .then_some(0),
        }
    }
}

/// A group and then its parents.
pub(super) fn lineage(entry: &Entry) -> impl Iterator<Item = &str> {
    std::iter::successors(entry.group.as_deref(), |group| Some(group.rsplit_once('/')?.0))
}

fn labels(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.tags.iter().map(String::as_str).chain(lineage(entry))
}

impl Search {
    pub(super) fn new(text: &str, entries: &[Entry]) -> Self {
        let words = text.split_whitespace().map(|word| Word::new(word, entries)).collect();
        Self { text: text.trim().into(), words }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Whether it selects what the same HOSTS would, with no guessing.
    pub(super) fn is_precise(&self) -> bool {
        let is_precise =
            |it: &Word| matches!(it, Word::Patterns { .. } | Word::Label { is_whole: true, .. });
        !self.words.is_empty() && self.words.iter().all(is_precise)
    }

    /// The indices of the entries that fit: the very name, the very address, and then the best.
    pub(super) fn rank(&self, entries: &[Entry]) -> Vec<usize> {
        let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
        let mut ranks = Vec::from_iter(entries.iter().enumerate().filter_map(|(index, entry)| {
            let name = Utf32Str::new(&entry.name, &mut buffer);
            let scores = self.words.iter().map(|word| word.score(entry, name, &mut matcher));
            let score = scores.sum::<Option<u32>>()?;
            Some((Reverse((entry.name == self.text, entry.address == self.text, score)), index))
        }));
        ranks.sort_unstable();
        ranks.into_iter().map(|(_, index)| index).collect()
    }

    /// Which characters of a name were matched.
    pub(super) fn matched(&self, name: &str, matcher: &mut Matcher) -> Vec<u32> {
        let (mut buffer, mut indices) = (Vec::new(), Vec::new());
        for word in &self.words {
            if let Word::Fuzzy(atom, _) = word {
                atom.indices(Utf32Str::new(name, &mut buffer), matcher, &mut indices);
            }
        }
        indices
    }
}
