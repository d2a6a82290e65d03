//! Between UTF-8 with a modern terminal's keys, and what a host uses. No I/O.

use bytes::Bytes;
use encoding_rs::{EncoderResult, Encoding};
use sessmux_inventory::TerminalOptions;

/// Stands in for a character that the host's encoding lacks. The usual `?` would be a wildcard in
/// a shell, and ask for help on a switch.
const STAND_IN: u8 = b'_';
const DEL: u8 = 0x7f;

/// For a host's output.
pub(crate) struct Decoder {
    decoder: Option<encoding_rs::Decoder>,
    implicit_cr: bool,
}

/// For its input.
pub(super) struct Encoder {
    encoding: Option<&'static Encoding>,
    backspace: Option<&'static [u8]>,
    enter: Option<&'static [u8]>,
    /// The start of a character whose rest has not come.
    unfinished: Vec<u8>,
}

fn encoding(options: &TerminalOptions) -> Option<&'static Encoding> {
    Encoding::for_label(options.encoding?.as_bytes())
}

impl Decoder {
    /// There is none if it would change nothing.
    pub(super) fn of(options: &TerminalOptions) -> Option<Self> {
        let decoder = encoding(options).map(Encoding::new_decoder_without_bom_handling);
        let implicit_cr = options.implicit_cr;
        (decoder.is_some() || implicit_cr).then_some(Self { decoder, implicit_cr })
    }

    /// Bytes that mean nothing become U+FFFD.
    pub(crate) fn decode(&mut self, mut bytes: Bytes) -> Bytes {
        if let Some(decoder) = &mut self.decoder {
            let room = decoder.max_utf8_buffer_length(bytes.len()).expect("a read is short");
            let mut text = String::with_capacity(room);
            let _ = decoder.decode_to_string(&bytes, &mut text, false);
            bytes = text.into();
        }
        if self.implicit_cr && bytes.contains(&b'\n') {
            bytes = Vec::from_iter(bytes.split(|it| *it == b'\n')).join(&b"\r\n"[..]).into();
        }
        bytes
    }
}

impl Encoder {
    /// There is none if it would change nothing.
    pub(super) fn of(options: &TerminalOptions) -> Option<Self> {
        let (encoding, backspace) = (encoding(options), options.backspace);
        let enter = options.enter.filter(|it| *it != b"\r");
        let changes = encoding.is_some() || backspace.is_some() || enter.is_some();
        changes.then_some(Self { encoding, backspace, enter, unfinished: Vec::new() })
    }

    /// Bytes that are not UTF-8, as in a mouse report, pass as they are.
    pub(super) fn encode(&mut self, input: &[u8]) -> Vec<u8> {
        let mut keys = std::mem::take(&mut self.unfinished);
        for (at, &byte) in input.iter().enumerate() {
            match (byte, self.backspace, self.enter) {
                (DEL, Some(key), _) | (b'\r', _, Some(key)) => keys.extend(key),
                (b'\n', _, Some(_)) if input[..at].ends_with(b"\r") => {}
                _ => keys.push(byte),
            }
        }
        let Some(encoding) = self.encoding else { return keys };
        let mut bytes = Vec::with_capacity(keys.len());
        let mut chunks = keys.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            convert(encoding, chunk.valid(), &mut bytes);
            let may_go_on =
                str::from_utf8(chunk.invalid()).is_err_and(|it| it.error_len().is_none());
            match may_go_on && chunks.peek().is_none() {
                true => self.unfinished = chunk.invalid().into(),
                false => bytes.extend(chunk.invalid()),
            }
        }
        bytes
    }
}

fn convert(encoding: &'static Encoding, mut text: &str, bytes: &mut Vec<u8>) {
    let (mut encoder, mut buffer) = (encoding.new_encoder(), [0; 256]);
    while !text.is_empty() {
        let (result, read, written) =
            encoder.encode_from_utf8_without_replacement(text, &mut buffer, false);
        bytes.extend(&buffer[..written]);
        bytes.extend(matches!(result, EncoderResult::Unmappable(_)).then_some(STAND_IN));
        text = &text[read..];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn options(encoding: &'static str) -> TerminalOptions {
        let mut options = TerminalOptions::default();
        options.encoding = Some(encoding);
        options
    }

    #[test]
    fn the_defaults_need_neither() {
        let options = TerminalOptions::default();
        assert!(Decoder::of(&options).is_none() && Encoder::of(&options).is_none());
    }

    #[test]
    fn keys_are_mapped_and_a_missing_character_is_no_wildcard() {
        let mut options = options("windows-1252");
        options.backspace = Some(b"\x08");
        options.enter = Some(b"\r\n");
        let input = ["é中\x7f\ra\r\n\n".as_bytes(), b"\xff"].concat();
        assert_eq!(Encoder::of(&options).unwrap().encode(&input), b"\xe9_\x08\r\na\r\n\n\xff");
    }

    #[test]
    fn half_a_character_does_not_swallow_an_escape() {
        let text = Decoder::of(&options("GBK")).unwrap().decode(b"\xd6\x1b[m"[..].into());
        assert_eq!(text, "\u{fffd}\x1b[m");
    }

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn text_comes_back_however_it_is_split(
            name in prop::sample::select(vec!["GBK", "gb18030", "Big5", "Shift_JIS", "EUC-JP"]),
            text in "[a\\x1b\\r中文表]{0,200}",
            size in 1..400_usize,
        ) {
            let mut encoder = Encoder::of(&options(name)).unwrap();
            let bytes = Vec::from_iter(text.as_bytes().chunks(size).flat_map(|it| encoder.encode(it)));
            let mut decoder = Decoder::of(&options(name)).unwrap();
            let back = bytes.chunks(size % 5 + 1).flat_map(|it| decoder.decode(it.to_vec().into()));
            prop_assert_eq!(Vec::from_iter(back), text.into_bytes());
        }
    }
}
