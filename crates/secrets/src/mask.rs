//! Keeps the secrets that were used out of what is printed.

use std::fmt;
use std::sync::Arc;

use parking_lot::RwLock;
use zeroize::Zeroizing;

use crate::Secret;

const STARS: &[u8] = b"***";
/// Text that ends in fewer first bytes of a secret does so by chance.
const TELLING_START: usize = 3;

/// The secrets to hide. Clones share them, and they are wiped with the last clone.
#[derive(Clone, Default)]
pub struct Mask(Arc<RwLock<Vec<Secret>>>);

/// Hides secrets in a stream, wherever it is split.
pub struct Masker {
    mask: Mask,
    /// What may turn out to be the start of a secret.
    held: Zeroizing<Vec<u8>>,
    /// How many bytes of `held` are part of a secret whose stars are already out.
    covered: usize,
}

impl Mask {
    /// Hides this secret from now on.
    pub fn add(&self, secret: &Secret) {
        let mut secrets = self.0.write();
        if !secret.expose().is_empty() && !secrets.contains(secret) {
            secrets.push(secret.clone());
        }
    }

    /// `text`, with `***` for each secret, and for one that is cut short by the end.
    pub fn text(&self, text: &str) -> String {
        let mut masker = self.stream();
        let mut masked = masker.push(text.as_bytes());
        masked.extend(masker.finish());
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// Starts a stream. It also hides secrets that are added later.
    pub fn stream(&self) -> Masker {
        Masker { mask: self.clone(), held: Zeroizing::default(), covered: 0 }
    }
}

impl Masker {
    /// Takes the next bytes, and gives those that are now safe to show.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let text = Zeroizing::new([&self.held, bytes].concat());
        let secrets = self.mask.0.read();
        if secrets.is_empty() {
            return text.to_vec();
        }
        let secrets = || secrets.iter().map(|secret| secret.expose().as_bytes());
        let (mut shown, mut at) = (Vec::with_capacity(text.len()), 0);
        while let rest @ [byte, ..] = &text[at..]
            && !secrets().any(|secret| secret.len() > rest.len() && secret.starts_with(rest))
        {
            let length = secrets()
                .filter(|it| it[0] == *byte && rest.starts_with(it))
                .map(<[u8]>::len)
                .max();
            match (self.covered, length) {
                (0, Some(_)) => shown.extend(STARS),
                (0, None) => shown.push(*byte),
                _ => {}
            }
            self.covered = self.covered.max(length.unwrap_or(0)).saturating_sub(1);
            at += 1;
        }
        self.held = text[at..].to_vec().into();
        shown
    }

    /// Gives what was held back.
    pub fn finish(&mut self) -> Vec<u8> {
        let (held, covered) = (std::mem::take(&mut self.held), std::mem::take(&mut self.covered));
        let holds = |secret: &Secret| String::from_utf8_lossy(&held).contains(secret.expose());
        match held.len() - covered {
            0 => Vec::new(),
            _ if held.len() >= TELLING_START || self.mask.0.read().iter().any(holds) => {
                STARS.into()
            }
            _ => held[covered..].into(),
        }
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mask(***)")
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Masker(***)")
    }
}

#[test]
fn secrets_are_hidden_however_they_are_split_and_where_they_overlap() {
    let mask = Mask::default();
    ["hunter2", "r2d2", "hun"].into_iter().for_each(|text| mask.add(&Secret::new(text.into())));
    let text = "a hhunter2d2 b hun c r2 d hunte";
    for size in 1..=text.len() {
        let mut masker = mask.stream();
        let mut shown: Vec<_> =
            text.as_bytes().chunks(size).flat_map(|it| masker.push(it)).collect();
        shown.extend(masker.finish());
        assert_eq!(str::from_utf8(&shown), Ok("a h*** b *** c r2 d ***"));
    }
    assert_eq!(mask.text("3 h"), "3 h");
}
