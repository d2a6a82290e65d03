//! Cutting a tape into waits and texts, and leaving out what was secret.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use sessmux_core::{Stroke, is_password_prompt};

use crate::command::{Prompt, holds_in_order, pager_key};
use crate::matcher::Plain;

/// How much of the end of a question is waited for.
const QUESTION_KEPT: usize = 24;

/// What the user waited for, and then typed.
pub(super) struct Take {
    /// What stood before the cursor.
    pub(super) question: String,
    pub(super) wait: Option<String>,
    /// Set where the usual one would be tight.
    pub(super) timeout: Option<Duration>,
    /// None if it was secret.
    pub(super) text: Option<String>,
}

pub(super) fn cut(strokes: &[Stroke]) -> Vec<Take> {
    let lines = strokes.chunk_by(|stroke, next| {
        let turns_page = stroke.bytes().len() == 1
            && pager_key(&stroke.line).is_some()
            && !stroke.is_full_screen
            && !stroke.answer().is_empty();
        !(ends_line(stroke) || turns_page || stroke.is_full_screen != next.is_full_screen)
    });
    let (mut takes, mut done) = (Vec::new(), 0_usize);
    for line in lines {
        let (first, previous) = (&line[0], done.checked_sub(1).map(|index| &strokes[index]));
        let is_secret = is_secret(line, &strokes[done..]);
        done += line.len();
        // Keys that were typed ahead of any answer waited for nothing.
        let has_waited = previous.is_none_or(|previous: &Stroke| !previous.answer().is_empty());
        let waited = previous.map_or(Duration::ZERO, |previous| previous.answered - previous.time);
        takes.push(Take {
            question: first.line.trim().into(),
            wait: match pattern(&first.line).filter(|_| has_waited && !first.is_full_screen) {
                Some(pattern)
                    if !is_secret
                        || is_password_prompt(&first.line)
                        || first.line.trim_end().ends_with([':', '?']) =>
                {
                    Some(pattern)
                }
                // A secret is never sent blindly.
                _ => is_secret.then(|| r"[:?]\s*$".into()),
            },
            timeout: (waited.as_secs() >= 3).then(|| Duration::from_secs(waited.as_secs() * 3 + 3)),
            text: (!is_secret).then(|| String::from_utf8_lossy(&bytes(line)).into_owned()),
        });
    }
    takes
}

fn ends_line(stroke: &Stroke) -> bool {
    matches!(stroke.bytes().last(), Some(b'\r' | b'\n' | 0x03))
}

fn bytes(line: &[Stroke]) -> zeroize::Zeroizing<Vec<u8>> {
    Vec::from_iter(line.iter().flat_map(|stroke| stroke.bytes().iter().copied())).into()
}

/// Typed at a password prompt or ahead of one, or not echoed. `rest` starts with `line`.
fn is_secret(line: &[Stroke], rest: &[Stroke]) -> bool {
    // A cursor key is never echoed as it was sent.
    let keys: Vec<_> =
        line.iter().filter(|stroke| !stroke.bytes().starts_with(b"\x1bO")).cloned().collect();
    let typed = zeroize::Zeroizing::new(
        Plain::default().convert(&bytes(&keys)).replace(|c: char| c.is_control() || c == ' ', ""),
    );
    if typed.is_empty() || line.iter().any(|stroke| is_password_prompt(&stroke.line)) {
        return !typed.is_empty();
    }
    if line[0].is_full_screen || typed.chars().count() < 2 {
        return false;
    }
    let plain = |strokes: &[Stroke]| {
        Plain::default()
            .convert(&Vec::from_iter(strokes.iter().flat_map(|it| it.answer().iter().copied())))
    };
    let is_typed_ahead =
        !line[0].line.trim_end().ends_with(['$', '#', '>', '%', ':', '?', ']', '❯']);
    if is_typed_ahead && plain(line).lines().any(is_password_prompt) {
        return true;
    }
    let (last, earlier) = line.split_last().expect("a chunk is never empty");
    let echo =
        plain(earlier) + plain(std::slice::from_ref(last)).split('\n').next().unwrap_or_default();
    !holds_in_order(&echo, &typed)
        && !plain(&rest[..rest.len().min(line.len() + 256)])
            .replace([' ', '\r'], "")
            .contains(&*typed)
}

/// A pattern for a prompt like this one on any host.
fn pattern(line: &str) -> Option<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("it is valid"));
    let text = line.trim_end();
    let last = text.chars().next_back()?;
    if Prompt::new(None).is_ok_and(|prompt| prompt.pattern.regex().is_match(line)) {
        return Some(if "$#".contains(last) {
            "[$#] ?$".into()
        } else {
            format!("{} ?$", regex::escape(&last.to_string()))
        });
    }
    if is_password_prompt(line) && text.to_lowercase().contains("password") {
        return Some(r"(?i)password[^\n]*[:?]\s*$".into());
    }
    let start = text.char_indices().nth_back(QUESTION_KEPT).map_or(0, |(start, _)| start);
    Some(
        NUMBER.replace_all(&regex::escape(text[start..].trim_start()), r"\d+").into_owned()
            + r"\s*$",
    )
}
