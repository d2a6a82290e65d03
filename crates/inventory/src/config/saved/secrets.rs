//! Telling whether a command holds a secret, so that it is written to no file.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use super::Run;
use crate::Config;
use crate::config::SecretSetting;
use crate::suspicion::looks_secret;

/// A shorter secret is part of a command by chance.
const SHORTEST: usize = 4;

/// The secrets of a config, in a form that is as quick to search for however many there are, and
/// that makes no further copy of them.
#[derive(Clone, Default)]
pub(in crate::config) struct Fingerprints {
    lengths: BTreeSet<usize>,
    hashes: HashSet<u64>,
}

impl Fingerprints {
    fn of<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for secret in secrets.filter(|secret| secret.len() >= SHORTEST) {
            all.lengths.insert(secret.len());
            all.hashes.insert(all.hash(secret.as_bytes()));
        }
        all
    }

    fn hash(&self, bytes: &[u8]) -> u64 {
        self.hashes.hasher().hash_one(bytes)
    }

    fn are_in(&self, text: &str) -> bool {
        let mut parts = self.lengths.iter().flat_map(|length| text.as_bytes().windows(*length));
        parts.any(|part| self.hashes.contains(&self.hash(part)))
    }
}

impl Config {
    /// Whether a command holds a secret of this config, or takes one in a well-known way.
    pub fn sees_secret_in(&self, run: &Run) -> bool {
        let text = match run {
            Run::Words(words) => words.join(" "),
            Run::Line(line) => line.clone(),
        };
        let known = self.fingerprints.get_or_init(|| {
            Fingerprints::of(self.secrets().filter_map(|secret| match &secret.value {
                SecretSetting::Plain(secret) => Some(secret.expose()),
                SecretSetting::Env(name) => self.environment.get(name),
                _ => None,
            }))
        });
        known.are_in(&text) || looks_secret(&text)
    }
}

#[test]
fn finds_each_of_many_secrets_wherever_it_stands() {
    let secrets = Vec::from_iter((0..5000).map(|number| format!("pä{number}!")));
    let known = Fingerprints::of(secrets.iter().map(String::as_str).chain(["cat"]));
    for text in ["pä0!", "xpä17!", "pä4999!x", "中 pä300! 文"] {
        assert!(known.are_in(text), "{text}");
    }
    for text in ["", "cat", "pä17", "pä5000!"] {
        assert!(!known.are_in(text), "{text}");
    }
}
