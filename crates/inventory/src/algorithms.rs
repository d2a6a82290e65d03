//! Which SSH algorithms a host may use.

use crate::wildcard_match;

/// What is said about each kind of algorithm. The transport knows which ones exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Algorithms {
    /// Whether the old ones join the defaults.
    pub legacy: bool,
    /// `KexAlgorithms`.
    pub key_exchanges: AlgorithmList,
    /// `Ciphers`.
    pub ciphers: AlgorithmList,
    /// `MACs`.
    pub macs: AlgorithmList,
    /// `HostKeyAlgorithms`.
    pub host_keys: AlgorithmList,
    /// `PubkeyAcceptedAlgorithms`.
    pub user_keys: AlgorithmList,
}

/// A list as ssh_config writes it: patterns between commas, which replace the defaults, or after
/// `+` follow them, after `^` lead them and after `-` are taken from them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AlgorithmList(Option<String>);

impl AlgorithmList {
    /// The list that `text` spells.
    pub fn new(text: &str) -> Self {
        Self(Some(text.into()))
    }

    /// As it was written, if it was.
    pub fn text(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Whether it says which come first.
    pub fn sets_order(&self) -> bool {
        self.text().is_some_and(|text| !text.starts_with(['+', '-']))
    }

    /// The names that it stands for, in order. A pattern that matches none of `known` adds none.
    pub fn apply<'a>(&self, defaults: &[&'a str], known: &[&'a str]) -> Vec<&'a str> {
        let Some(text) = self.text() else { return defaults.into() };
        let patterns = text.strip_prefix(['+', '-', '^']).unwrap_or(text).split(',');
        let named = Vec::from_iter(patterns.flat_map(|pattern| {
            known.iter().copied().filter(move |name| wildcard_match(pattern, name))
        }));
        let mut names = match text.chars().next() {
            Some('+') => [defaults, &named].concat(),
            Some('^') => [&named, defaults].concat(),
            Some('-') => defaults.iter().copied().filter(|name| !named.contains(name)).collect(),
            _ => named,
        };
        let mut seen = std::collections::HashSet::new();
        names.retain(|&name| seen.insert(name));
        names
    }
}
