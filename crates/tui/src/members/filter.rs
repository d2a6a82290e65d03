//! Which members the words of a filter let through.

use sessmux_core::Member;
use sessmux_inventory::wildcard_match;

/// Each word, and whether a member must fit it or must not.
pub(super) struct Filter(Vec<(String, bool)>);

impl Filter {
    pub(super) fn new(text: &str) -> Self {
        let word =
            |word: &str| (word.trim_start_matches('!').to_lowercase(), !word.starts_with('!'));
        Self(text.split_whitespace().map(word).filter(|(word, _)| !word.is_empty()).collect())
    }

    /// `last_line` gives lower case, and is called only if nothing else decides.
    pub(super) fn fits(
        &self,
        member: &Member,
        mut last_line: impl FnMut(&Member) -> String,
    ) -> bool {
        let session = &member.session;
        let mut has = |word: &str| match word {
            "connecting" | "asking" | "live" | "ended" => member.state.to_string() == word,
            "in" | "out" => member.is_in == (word == "in"),
            "missed" => session.has_missed(),
            "silent" => super::silence(member).is_some(),
            glob if glob.contains(['*', '?']) => {
                wildcard_match(glob, &session.label().to_lowercase())
            }
            text => {
                session.label().to_lowercase().contains(text)
                    || session.activity().is_some_and(|it| it.to_lowercase().contains(text))
                    || last_line(member).contains(text)
            }
        };
        self.0.iter().all(|(word, is_wanted)| has(word) == *is_wanted)
    }
}
