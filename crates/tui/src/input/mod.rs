//! Splits what a terminal sends into keys, text, pastes and mouse events.

mod extended;
mod reply;
mod sequence;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bytes::{Buf, BytesMut};
use sessmux_core::{INPUT_LIMIT, Input, Paste};
use sessmux_vt::{Key, KeyCode, Modifiers, PASTE_END, PASTE_START};

pub(crate) use reply::{Answer, ask};
use sequence::Parsed;

/// How long Escape, alone or before one character, waits to become a longer sequence.
const ESCAPE_WAIT: Duration = Duration::from_millis(10);
/// The same for bytes that no key sends by themselves, so waiting costs nothing.
const SEQUENCE_WAIT: Duration = Duration::from_secs(1);
/// While the terminal owes replies, Escape waits this long to become one.
const REPLY_WAIT: Duration = Duration::from_millis(200);
/// A paste or a reply whose end never comes is over after this much silence.
const END_WAIT: Duration = Duration::from_secs(10);
const ESCAPE: u8 = 0x1b;

#[derive(Debug)]
pub(crate) enum Token {
    Input(Input),
    /// A paste beyond the limit has ended, and none of it was kept.
    OversizedPaste,
    Answer(Answer),
}

#[derive(Default)]
pub(crate) struct Tokenizer {
    bytes: BytesMut,
    paste: Option<Pasting>,
    /// No more is coming, so what is incomplete must be taken as it is.
    expired: bool,
    /// What was last given up on and taken for keys. It may yet turn out to have begun a paste or
    /// a reply, whose rest must not be typed.
    given_up: Vec<u8>,
    /// The Escape at the front has outwaited any key's sequence, and can only begin a reply.
    is_lingering: bool,
    pub(crate) expects_replies: bool,
    /// None can come any more, however late.
    pub(crate) has_all_replies: bool,
    /// Keep `S-Enter` apart from `Enter`, for a pane that can tell.
    pub(crate) keeps_modifiers: bool,
    /// Set while all other keys go to panes.
    pub(crate) prefix_over_panes: Option<Key>,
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
        if !self.given_up.is_empty() {
            let start = std::mem::take(&mut self.given_up);
            let whole = [&start, bytes].concat();
            if whole.starts_with(PASTE_START) || !self.has_all_replies && reply::is_begun(&whole) {
                self.bytes.extend_from_slice(&start);
            }
        }
        self.expired = false;
        self.bytes.extend_from_slice(bytes);
    }

    /// Once `next` has run dry: how long to wait for more before calling `expire`.
    pub(crate) fn patience(&self) -> Option<Duration> {
        match self.bytes[..] {
            _ if self.paste.is_some() => Some(END_WAIT),
            [] => None,
            _ if reply::is_begun(&self.bytes) => Some(END_WAIT),
            [ESCAPE] | [ESCAPE, b']'] if self.is_lingering => Some(REPLY_WAIT),
            [ESCAPE] | [ESCAPE, b'O' | b'P' | b']' | b'_'] => Some(ESCAPE_WAIT),
            _ => Some(SEQUENCE_WAIT),
        }
    }

    pub(crate) fn expire(&mut self) {
        let may_be_reply =
            self.expects_replies && matches!(self.bytes[..], [ESCAPE] | [ESCAPE, b']']);
        self.is_lingering = may_be_reply && !self.is_lingering;
        self.expired = !self.is_lingering;
        if self.expired && self.paste.is_none() && self.bytes.first() == Some(&ESCAPE) {
            self.given_up = self.bytes.to_vec();
        }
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
                    (Parsed::Incomplete, _) if reply::is_begun(&self.bytes) => {
                        self.bytes.clear();
                        return None;
                    }
                    (Parsed::Incomplete | Parsed::Escape, _) => self.escape(),
                    (parsed, length) => {
                        let bytes = self.bytes.split_to(length).freeze();
                        self.is_lingering = false;
                        match parsed {
                            Parsed::Input(Input::Key(key)) if !self.keeps_modifiers => {
                                let Some(key) = key.plain() else { continue };
                                Input::Key(match key.code {
                                    KeyCode::Keypad(typed) if bytes.ends_with(b"u") => {
                                        Key::new(KeyCode::Char(typed), key.modifiers)
                                    }
                                    _ => key,
                                })
                            }
                            Parsed::Reply if let Some(answer) = Answer::parse(&bytes) => {
                                return Some(Token::Answer(answer));
                            }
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
        let next = self.bytes.get(1).copied().filter(|&next| next != ESCAPE);
        let with_alt = |byte: u8| Key::new(KeyCode::Char(byte.into()), Modifiers::ALT);
        let stands_alone = std::mem::take(&mut self.is_lingering) || next.is_none();
        let (key, length) = match next {
            _ if stands_alone => (Key::from_byte(ESCAPE), 1),
            Some(byte @ b' '..=b'~') => (with_alt(byte), 2),
            Some(byte @ (b'\r' | b'\n' | 0x08 | 0x7f)) if self.takes_alt_controls => {
                (with_alt(byte), 2)
            }
            Some(0x80..) if self.takes_alt_controls => {
                (Key::new(KeyCode::Escape, Modifiers::ALT), 1)
            }
            _ => (Key::from_byte(ESCAPE), 1),
        };
        let bytes = self.bytes.split_to(length).freeze();
        // It may be Alt, or two keys that a slow link has pushed together. An extended encoding
        // would have to say which, so a program gets the bytes and decides as it would without us.
        match self.prefix_over_panes {
            Some(prefix) if prefix != key && !stands_alone => Input::Text(bytes),
            _ => Input::Key(key),
        }
    }

    fn text(&mut self, one_by_one: bool) -> Option<Input> {
        if !one_by_one {
            let length = self.bytes.iter().take_while(|byte| !byte.is_ascii_control()).count();
            return Some(Input::Text(self.bytes.split_to(length).freeze()));
        }
        if let Some(character) = self.character() {
            return Some(Input::Key(Key::new(KeyCode::Char(character), Modifiers::NONE)));
        }
        let start = &self.bytes[..self.bytes.len().min(4)];
        let is_cut_short = str::from_utf8(start).is_err_and(|error| error.error_len().is_none());
        (self.expired || !is_cut_short).then(|| Input::Text(self.bytes.split_to(1).freeze()))
    }

    fn character(&mut self) -> Option<char> {
        let start = &self.bytes[..self.bytes.len().min(4)];
        let character = start.utf8_chunks().next()?.valid().chars().next()?;
        self.bytes.advance(character.len_utf8());
        Some(character)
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
