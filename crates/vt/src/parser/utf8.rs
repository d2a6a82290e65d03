//! UTF-8 decoding that can stop in the middle of a character.

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Decoded {
    /// A character and the bytes it took. Each longest invalid prefix gives one U+FFFD.
    Character(char, usize),
    /// The bytes end before the character does.
    Incomplete,
}

/// Decodes the first character of `bytes`.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let low = |byte: u8| u32::from(byte & 0x3f);
    let (code, length, least) = match *bytes {
        [a @ ..0x80, ..] => return Decoded::Character(char::from(a), 1),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (u32::from(a & 0x1f) << 6 | low(b), 2, 0x80),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
            (u32::from(a & 0x0f) << 12 | low(b) << 6 | low(c), 3, 0x800)
        }
        [a @ 0xf0..0xf8, b @ 0x80..0xc0, c @ 0x80..0xc0, d @ 0x80..0xc0, ..] => {
            (u32::from(a & 0x07) << 18 | low(b) << 12 | low(c) << 6 | low(d), 4, 0x10000)
        }
        _ => return invalid(bytes),
    };
    match char::from_u32(code) {
        Some(character) if code >= least => Decoded::Character(character, length),
        _ => invalid(bytes),
    }
}

#[cold]
fn invalid(bytes: &[u8]) -> Decoded {
    match str::from_utf8(&bytes[..bytes.len().min(4)]).err().and_then(|error| error.error_len()) {
        Some(length) => Decoded::Character(char::REPLACEMENT_CHARACTER, length),
        None => Decoded::Incomplete,
    }
}
