//! Splits what a terminal sends into keys, text, pastes and mouse events.

mod sequence;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bytes::{Buf, BytesMut};
use sessmux_core::{INPUT_LIMIT, Input, Paste};
use sessmux_vt::{Key, KeyCode, Modifiers, PASTE_END, PASTE_START};

use sequence::Parsed;

/// How long Escape, alone or before one character, waits to become a longer sequence.
const ESCAPE_WAIT: Duration = Duration::from_millis(10);
/// The same for bytes that no key sends by themselves, so waiting costs nothing.
const SEQUENCE_WAIT: Duration = Duration::from_secs(1);
/// A paste whose end marker never comes is over after this much silence.
const PASTE_WAIT: Duration = Duration::from_secs(10);
const ESCAPE: u8 = 0x1b;

#[derive(Debug)]
pub(crate) enum Token {
    Input(Input),
    /// A paste beyond the limit has ended, and none of it was kept.
    OversizedPaste,
}

#[derive(Default)]
pub(crate) struct Tokenizer {
    bytes: BytesMut,
    paste: Option<Pasting>,
    /// No more is coming, so what is incomplete must be taken as it is.
    expired: bool,
    /// An Escape was given up on, and may yet turn out to have begun a paste.
    after_escape: bool,
    /// Read Escape before Enter, Backspace or a non-ASCII character as Alt, and not as two keys of
    /// which the first closes an editor and the second reaches the hosts.
    pub(crate) takes_alt_controls: bool,
}

#[derive(Default)]
struct Pasting {
    searched: usize,
    oversized: bool,
}

impl Tokenizer {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        if std::mem::take(&mut self.after_escape) && bytes.starts_with(&PASTE_START[1..]) {
            self.bytes.extend_from_slice(&[ESCAPE]);
        }
        self.expired = false;
        self.bytes.extend_from_slice(bytes);
    }

    /// Once `next` has run dry: how long to wait for more before calling `expire`.
    pub(crate) fn patience(&self) -> Option<Duration> {
        match self.bytes[..] {
            _ if self.paste.is_some() => Some(PASTE_WAIT),
            [] => None,
            [ESCAPE] | [ESCAPE, b'O' | b'P' | b']' | b'_'] => Some(ESCAPE_WAIT),
            _ => Some(SEQUENCE_WAIT),
        }
    }

    pub(crate) fn expire(&mut self) {
        self.expired = true;
    }

    /// The next token. Text comes in runs, unless `one_by_one` asks for a key for each character.
    pub(crate) fn next(&mut self, one_by_one: bool) -> Option<Token> {
        loop {
            if self.paste.is_some() {
                return self.finish_paste();
            }
            let input = match *self.bytes.first()? {
                ESCAPE => match sequence::parse(&self.bytes) {
                    (Parsed::Incomplete, _) if !self.expired => return None,
                    (Parsed::Incomplete | Parsed::Escape, _) => self.escape(),
                    (parsed, length) => {
                        let bytes = self.bytes.split_to(length).freeze();
                        match parsed {
                            Parsed::Input(input) => input,
                            Parsed::Unknown => Input::Text(bytes),
                            Parsed::PasteStart => {
                                self.paste = Some(Pasting::default());
                                continue;
                            }
                            _ => continue,
                        }
                    }
                },
                byte if byte.is_ascii_control() => Input::Key(Key::from_byte(self.bytes.get_u8())),
                _ => self.text(one_by_one)?,
            };
            return Some(Token::Input(input));
        }
    }

    /// Escape that starts no sequence: Alt with the character after it, or the key itself.
    fn escape(&mut self) -> Input {
        self.bytes.advance(1);
        self.after_escape = self.bytes.is_empty();
        Input::Key(match self.bytes.first() {
            Some(b' '..=b'~') => {
                Key::new(KeyCode::Char(self.bytes.get_u8().into()), Modifiers::ALT)
            }
            Some(b'\r' | b'\n' | 0x08 | 0x7f) if self.takes_alt_controls => {
                Key::new(KeyCode::Char(self.bytes.get_u8().into()), Modifiers::ALT)
            }
            Some(0x80..) if self.takes_alt_controls => Key::new(KeyCode::Escape, Modifiers::ALT),
            _ => Key::from_byte(ESCAPE),
        })
    }

    fn text(&mut self, one_by_one: bool) -> Option<Input> {
        if !one_by_one {
            let length = self.bytes.iter().take_while(|byte| !byte.is_ascii_control()).count();
            return Some(Input::Text(self.bytes.split_to(length).freeze()));
        }
        let start = &self.bytes[..self.bytes.len().min(4)];
        if let Some(character) = start.utf8_chunks().next()?.valid().chars().next() {
            self.bytes.advance(character.len_utf8());
            return Some(Input::Key(Key::new(KeyCode::Char(character), Modifiers::NONE)));
        }
        let is_cut_short = str::from_utf8(start).is_err_and(|error| error.error_len().is_none());
        (self.expired || !is_cut_short).then(|| Input::Text(self.bytes.split_to(1).freeze()))
    }

    fn finish_paste(&mut self) -> Option<Token> {
        let paste = self.paste.as_mut()?;
        let end = memchr::memmem::find(&self.bytes[paste.searched..], PASTE_END)
            .map(|at| paste.searched + at);
        let Some(end) = end.or(self.expired.then_some(self.bytes.len())) else {
            paste.searched = self.bytes.len().saturating_sub(PASTE_END.len());
            if paste.oversized || paste.searched > INPUT_LIMIT {
                self.bytes = BytesMut::from(&self.bytes[paste.searched..]);
                *paste = Pasting { searched: 0, oversized: true };
            }
            return None;
        };
        // A fresh buffer, or this one would keep the paste's memory for as long as the client lives.
        let rest = BytesMut::from(self.bytes.get(end + PASTE_END.len()..).unwrap_or_default());
        let mut text = std::mem::replace(&mut self.bytes, rest);
        text.truncate(end);
        Some(match self.paste.take()? {
            Pasting { oversized: true, .. } => Token::OversizedPaste,
            _ => Token::Input(Input::Paste(Paste::new(text))),
        })
    }
}
