//! Cutting text into the pieces that are paced.

use bytes::Bytes;

/// The lines of a text, which may end in LF, CR LF or CR. Each comes with its own ending.
#[derive(Clone)]
pub struct Lines(Bytes);

impl Lines {
    /// From the first line on.
    pub fn new(text: Bytes) -> Self {
        Self(text)
    }
}

impl Iterator for Lines {
    /// The ending is empty for a last line that has none.
    type Item = (Bytes, Bytes);

    fn next(&mut self) -> Option<Self::Item> {
        let (text, whole) = (!self.0.is_empty()).then(|| line_lengths(&self.0))?;
        Some((self.0.split_to(text), self.0.split_to(whole - text)))
    }
}

pub(super) fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Of the first line, without its ending and with it.
pub(super) fn line_lengths(text: &[u8]) -> (usize, usize) {
    match text.iter().position(is_break) {
        Some(end) if text[end..].starts_with(b"\r\n") => (end, end + 2),
        Some(end) => (end, end + 1),
        None => (text.len(), text.len()),
    }
}

/// Of the first character or key. A pause inside an escape sequence would make it several keys.
pub(super) fn key_length(text: &[u8]) -> usize {
    let run = |from: usize, goes_on: fn(u8) -> bool| {
        from + text[from..].iter().take(32).take_while(|byte| goes_on(**byte)).count()
    };
    let length = match text {
        [b'\r', b'\n', ..] => 2,
        [0x1b, b'[', ..] => run(2, |byte| (0x20..0x40).contains(&byte)) + 1,
        [0x1b, b'O', ..] => 3,
        [0x1b, 0x20..0x80, ..] => 2,
        [0x80..=0xff, ..] => run(1, |byte| byte & 0xc0 == 0x80),
        _ => 1,
    };
    length.min(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn characters_and_keys_stay_whole() {
        let keys = ["a", "é", "中", "\x1b[1;5A", "\x1bOP", "\x1bb", "\r\n", "\r", "\x1b"];
        let text = keys.concat();
        let mut rest = text.as_bytes();
        for key in keys {
            assert_eq!(rest.split_off(..key_length(rest)), Some(key.as_bytes()));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn lines_lose_nothing_and_hold_no_break(text in "[a\r\né]{0,20}") {
            let lines = Vec::from_iter(Lines::new(text.clone().into()));
            let joined = lines.iter().flat_map(|(line, end)| line.iter().chain(end).copied());
            prop_assert_eq!(Vec::from_iter(joined), text.as_bytes());
            let clean = text.replace("\r\n", "\n").replace('\r', "\n");
            prop_assert!(lines.iter().map(|(line, _)| &line[..]).eq(clean.lines().map(str::as_bytes)));
        }
    }
}
