//! The client's side of telnet, with no I/O.

mod options;
mod parser;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use bytes::Bytes;
use sessmux_inventory::TerminalOptions;
use sessmux_vt::Size;

use self::options::{BINARY, ECHO, NO_GO_AHEAD, TERMINAL_TYPE, WINDOW_SIZE};
use self::options::{Options, Side, Standing};
use self::parser::{Event, IAC, Parser, SB, SE};
use crate::TERM;

pub(super) const BREAK: &[u8] = &[IAC, parser::BREAK];
const IS: u8 = 0;
const SEND: u8 = 1;
const FAREWELLS: [&str; 8] = ["exit", "logout", "logoff", "quit", "bye", "close", "lo", "q"];
/// If the session outlasts one by this long, it has only left a mode or an inner shell.
const LOGOUT_TIME: Duration = Duration::from_secs(30);
/// Enough for a farewell, and too little to keep a password.
const LINE_LIMIT: usize = 7;

pub(super) struct Telnet {
    parser: Parser,
    options: Options,
    term: String,
    /// The host's `enter` is set, so that a carriage return means just that.
    is_literal: bool,
    size: Size,
    /// What is to be sent to the server for the protocol's own sake.
    replies: Vec<u8>,
    line: Vec<u8>,
    farewell: Option<Instant>,
}

impl Telnet {
    pub(super) fn new(terminal: &TerminalOptions, size: Size) -> Self {
        Self {
            parser: Parser::default(),
            options: Options::new(),
            term: terminal.term.as_deref().unwrap_or(TERM).into(),
            is_literal: terminal.enter.is_some(),
            size,
            replies: Vec::new(),
            line: Vec::new(),
            farewell: None,
        }
    }

    /// Asks for what a terminal needs, as far as the server has not brought it up.
    pub(super) fn offer(&mut self) {
        for (side, option) in [
            (Side::Theirs, ECHO),
            (Side::Theirs, NO_GO_AHEAD),
            (Side::Ours, TERMINAL_TYPE),
            (Side::Ours, WINDOW_SIZE),
        ] {
            self.options.ask(side, option, &mut self.replies);
        }
    }

    /// Gives the text of what the server sent.
    pub(super) fn receive(&mut self, bytes: Bytes) -> Bytes {
        if self.parser.passes(&bytes) {
            return bytes;
        }
        let (mut text, mut negotiates) = (Vec::with_capacity(bytes.len()), false);
        for byte in bytes {
            match self.parser.step(byte, &mut text) {
                Some(Event::Negotiation(verb, option)) => {
                    let knew_size = self.options.is_on(Side::Ours, WINDOW_SIZE);
                    self.options.hear(verb, option, &mut self.replies);
                    if !knew_size && self.may_tell(WINDOW_SIZE) {
                        self.tell_size();
                    }
                    negotiates = true;
                }
                Some(Event::Subnegotiation([TERMINAL_TYPE, SEND])) => self.tell_type(),
                _ => {}
            }
        }
        if negotiates {
            self.offer();
        }
        text.into()
    }

    /// Gives the bytes that carry `text`.
    pub(super) fn send(&mut self, text: Bytes) -> Bytes {
        self.options.count_anew();
        // Only the last line counts.
        text[text.len().saturating_sub(4 * LINE_LIMIT)..].iter().for_each(|&it| self.follow(it));
        if !text.contains(&IAC) && !text.contains(&b'\r') {
            return text;
        }
        let is_binary = self.options.is_on(Side::Ours, BINARY);
        let mut bytes = Vec::with_capacity(text.len() + 8);
        for (at, &byte) in text.iter().enumerate() {
            bytes.push(byte);
            match byte {
                IAC => bytes.push(IAC),
                b'\r' if is_binary || text.get(at + 1) == Some(&b'\n') => {}
                b'\r' => bytes.push(if self.is_literal { 0 } else { b'\n' }),
                _ => {}
            }
        }
        bytes.into()
    }

    pub(super) fn resize(&mut self, size: Size) {
        self.size = size;
        if self.options.is_on(Side::Ours, WINDOW_SIZE) {
            self.tell_size();
        }
    }

    pub(super) fn replies(&mut self) -> &mut Vec<u8> {
        &mut self.replies
    }

    /// A server that never answers is likely a console, which echoes.
    pub(super) fn refuses_echo(&self) -> bool {
        self.options.standing(Side::Theirs, ECHO) == Standing::Off
    }

    /// Whether an end at this time follows a word such as `exit`. Telnet itself ends a logout just
    /// as it ends a broken session.
    pub(super) fn is_logout(&self, end: Instant) -> bool {
        self.farewell.is_some_and(|said| end < said + LOGOUT_TIME)
    }

    /// What has been agreed on, in words.
    pub(super) fn agreed(&self) -> String {
        let size = format!("window size {}x{}", self.size.columns, self.size.rows);
        let term = format!("terminal type {}", self.term);
        let all = [
            (Side::Theirs, ECHO, "remote echo"),
            (Side::Theirs, NO_GO_AHEAD, "no go-ahead"),
            (Side::Ours, WINDOW_SIZE, &size),
            (Side::Ours, TERMINAL_TYPE, &term),
            (Side::Ours, BINARY, "binary input"),
            (Side::Theirs, BINARY, "binary output"),
        ];
        let words = all.into_iter().filter_map(|(side, option, name)| {
            match self.options.standing(side, option) {
                Standing::On => Some(name.to_owned()),
                Standing::Off => Some(format!("{name} refused")),
                _ => None,
            }
        });
        let words = Vec::from_iter(words).join(", ");
        if words.is_empty() { "the server negotiated nothing".into() } else { words }
    }

    fn follow(&mut self, byte: u8) {
        let is_farewell = |line: &[u8]| FAREWELLS.iter().any(|it| it.as_bytes() == line);
        match byte {
            b'\n' if self.line.is_empty() => {}
            b'\r' | b'\n' => {
                let line = std::mem::take(&mut self.line);
                self.farewell = is_farewell(line.trim_ascii()).then(Instant::now);
            }
            0x03 | 0x15 => self.line.clear(),
            0x04 => self.farewell = self.line.is_empty().then(Instant::now),
            0x08 | 0x7f => _ = self.line.pop(),
            _ => {
                self.farewell = None;
                self.line.extend((self.line.len() < LINE_LIMIT).then(|| byte.to_ascii_lowercase()));
            }
        }
    }

    fn may_tell(&mut self, option: u8) -> bool {
        self.options.is_on(Side::Ours, option) && self.options.may_answer(Side::Ours, option)
    }

    fn tell_type(&mut self) {
        if self.may_tell(TERMINAL_TYPE) {
            self.subnegotiate(TERMINAL_TYPE, &[&[IS], self.term.as_bytes()].concat());
        }
    }

    fn tell_size(&mut self) {
        let Size { columns, rows } = self.size;
        self.subnegotiate(WINDOW_SIZE, &[columns.to_be_bytes(), rows.to_be_bytes()].concat());
    }

    fn subnegotiate(&mut self, option: u8, bytes: &[u8]) {
        self.replies.extend([IAC, SB, option]);
        for &byte in bytes {
            self.replies.extend((byte == IAC).then_some(IAC).into_iter().chain([byte]));
        }
        self.replies.extend([IAC, SE]);
    }
}
