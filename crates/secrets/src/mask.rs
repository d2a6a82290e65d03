//! Keeps the secrets that were used out of what is printed.

use std::fmt;
use std::sync::Arc;

use parking_lot::RwLock;
use zeroize::Zeroizing;

use crate::Secret;

const STARS: &[u8] = b"***";
/// Text that ends in fewer first bytes of a secret does so by chance.
const TELLING_START: usize = 3;
/// The most bytes that show as nothing which are looked past, between two of a secret.
const LONGEST_GAP: usize = 256;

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
    is_terminal: bool,
}

/// How some text stands to a secret.
enum Likeness {
    None,
    /// It ends before that can be told.
    Open,
    /// Its first so many bytes spell the secret.
    Whole(usize),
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
        Masker { mask: self.clone(), held: Zeroizing::default(), covered: 0, is_terminal: false }
    }

    /// The same for a terminal's output, where an echo may have colours or padding between its
    /// characters. Those go with the secret.
    pub fn terminal_stream(&self) -> Masker {
        Masker { is_terminal: true, ..self.stream() }
    }

    /// Hides the secrets that `other` has now.
    pub fn add_all(&self, other: &Self) {
        let secrets = other.0.read().clone();
        secrets.iter().for_each(|secret| self.add(secret));
    }
}

impl Masker {
    /// Takes the next bytes, and gives those that are now safe to show.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let secrets = self.mask.0.read();
        if secrets.is_empty() {
            return bytes.to_vec();
        }
        let text = Zeroizing::new([&self.held, bytes].concat());
        let secrets = || secrets.iter().map(|secret| secret.expose().as_bytes());
        let mut is_first = [false; 256];
        secrets().for_each(|secret| is_first[usize::from(secret[0])] = true);
        let (mut shown, mut at) = (Vec::with_capacity(text.len()), 0);
        'text: while let rest @ [byte, ..] = &text[at..] {
            if self.covered == 0 && !is_first[usize::from(*byte)] {
                let plain = rest.iter().take_while(|&&byte| !is_first[usize::from(byte)]).count();
                shown.extend_from_slice(&rest[..plain]);
                at += plain;
                continue;
            }
            let mut length = None;
            for secret in secrets().filter(|secret| secret[0] == *byte) {
                match likeness(rest, secret, self.is_terminal) {
                    Likeness::None => {}
                    Likeness::Open => break 'text,
                    Likeness::Whole(whole) => length = length.max(Some(whole)),
                }
            }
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

fn likeness(text: &[u8], secret: &[u8], is_terminal: bool) -> Likeness {
    let mut at = 0;
    for wanted in secret {
        let limit = at + LONGEST_GAP;
        while text.get(at) != Some(wanted) {
            at += match &text[at..] {
                [] => return Likeness::Open,
                _ if !is_terminal || at > limit => return Likeness::None,
                [b' ' | 0x1b] => return Likeness::Open,
                [0, ..] => 1,
                // As a line editor makes the terminal wrap.
                [b' ', b'\r' | 0x08, ..] => 2,
                [0x1b, b'[', rest @ ..] => {
                    match rest
                        .iter()
                        .take(LONGEST_GAP)
                        .position(|byte| !(0x20..0x40).contains(byte))
                    {
                        Some(end) => end + 3,
                        None if rest.len() < LONGEST_GAP => return Likeness::Open,
                        None => return Likeness::None,
                    }
                }
                _ => return Likeness::None,
            };
        }
        at += 1;
    }
    Likeness::Whole(at)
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

#[test]
fn colours_and_padding_between_the_characters_of_an_echo_do_not_let_it_out() {
    let mask = Mask::default();
    mask.add(&Secret::new("hunter2".into()));
    let text = "h\x1b[1;31mun\0t \re\x1b[m\x1b[Kr2 \x1b[mhu \x1b[mnt!";
    for size in 1..=text.len() {
        let mut masker = mask.terminal_stream();
        let shown: Vec<_> = text.as_bytes().chunks(size).flat_map(|it| masker.push(it)).collect();
        assert_eq!(str::from_utf8(&shown), Ok("*** \x1b[mhu \x1b[mnt!"));
    }
}
