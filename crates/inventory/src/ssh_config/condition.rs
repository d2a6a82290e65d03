//! The conditions of `Host` and `Match` lines.

use super::line::Line;
use crate::{Error, Origin, wildcard_match};

pub(super) enum Condition {
    Always,
    /// A `Host` line with plain names only.
    Names(Vec<String>),
    /// Any other `Host` line.
    Patterns(Vec<String>),
    Match(Vec<Criterion>, Origin),
    /// A `Match` with a criterion that is not understood.
    Never,
}

pub(super) struct Criterion {
    pub(super) test: Test,
    pub(super) is_negated: bool,
}

/// The text is a comma list of patterns, or a command.
pub(super) enum Test {
    All,
    /// `final` or `canonical`: this is the second pass.
    Final {
        requests_pass: bool,
    },
    Host(String),
    OriginalHost(String),
    User(String),
    LocalUser(String),
    Tagged(String),
    Exec(String),
}

impl Condition {
    pub(super) fn parse_host(line: &Line) -> Self {
        let is_plain = !line.words.iter().any(|word| word.contains(['*', '?', '!']));
        if is_plain { Self::Names(line.words.clone()) } else { Self::Patterns(line.words.clone()) }
    }

    pub(super) fn parse_match(line: &Line, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let mut criteria = Vec::new();
        let mut words = line.words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (name, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let mut argument = || {
                let argument =
                    attached.filter(|it| !it.is_empty()).or_else(|| words.find(|&it| it != "="));
                argument
                    .map(String::from)
                    .ok_or_else(|| line.error(format!("{name:?} needs a value; add one")))
            };
            let test = match name.strip_prefix('!').unwrap_or(name).to_ascii_lowercase().as_str() {
                "all" => Test::All,
                "final" => Test::Final { requests_pass: true },
                "canonical" => Test::Final { requests_pass: false },
                "host" => Test::Host(argument()?.to_ascii_lowercase()),
                "originalhost" => Test::OriginalHost(argument()?.to_ascii_lowercase()),
                "user" => Test::User(argument()?),
                "localuser" => Test::LocalUser(argument()?),
                "tagged" => Test::Tagged(argument()?),
                "exec" => Test::Exec(argument()?),
                _ => {
                    let origin = &line.origin;
                    warnings.push(format!("{origin}: the Match condition {name:?} is not supported, so this block is not applied"));
                    return Ok(Self::Never);
                }
            };
            criteria.push(Criterion { test, is_negated: name.starts_with('!') });
        }
        Ok(Self::Match(criteria, line.origin.clone()))
    }

    pub(super) fn requests_final_pass(&self) -> bool {
        let requests = |it: &Criterion| matches!(it.test, Test::Final { requests_pass: true });
        matches!(self, Self::Match(criteria, _) if criteria.iter().any(requests))
    }

    /// The only names that this can hold for, if they can be listed.
    pub(super) fn only_names(&self) -> Option<&[String]> {
        match self {
            Self::Names(names) => Some(names),
            Self::Never => Some(&[]),
            _ => None,
        }
    }

    /// False if this cannot hold for `name`, whatever else is set.
    pub(super) fn admits(&self, name: &str) -> bool {
        match self {
            Self::Names(patterns) | Self::Patterns(patterns) => {
                matches(patterns.iter().map(String::as_str), name)
            }
            Self::Never => false,
            Self::Always | Self::Match(..) => true,
        }
    }
}

/// Whether a pattern matches `text`, and no negated one does.
pub(super) fn matches<'a>(patterns: impl Iterator<Item = &'a str>, text: &str) -> bool {
    let mut is_matched = false;
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(negated) if wildcard_match(negated, text) => return false,
            Some(_) => {}
            None => is_matched = is_matched || wildcard_match(pattern, text),
        }
    }
    is_matched
}
