//! Splits what a telnet server sends into text and commands.

pub(super) const IAC: u8 = 255;
pub(super) const DONT: u8 = 254;
pub(super) const DO: u8 = 253;
pub(super) const WONT: u8 = 252;
pub(super) const WILL: u8 = 251;
pub(super) const SB: u8 = 250;
pub(super) const BREAK: u8 = 243;
pub(super) const SE: u8 = 240;
/// End of File, from RFC 1184.
const FIRST_COMMAND: u8 = 236;

/// A subnegotiation that is longer has lost its end, and must not swallow the rest of the session.
const LONGEST: u16 = 4096;

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    /// A verb and its option.
    Negotiation(u8, u8),
    /// The first two bytes of a subnegotiation, which are all that any option of ours needs.
    Subnegotiation([u8; 2]),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    Command,
    Option(u8),
    Inside,
    CommandInside,
}

#[derive(Default)]
pub(super) struct Parser {
    state: State,
    after_return: bool,
    start: [u8; 2],
    length: u16,
}

impl Parser {
    /// Whether `bytes` are text as they stand. If so, they count as parsed.
    pub(super) fn passes(&mut self, bytes: &[u8]) -> bool {
        let is_text = self.state == State::Text && !bytes.contains(&IAC) && !bytes.contains(&0);
        if let Some(last) = bytes.last().filter(|_| is_text) {
            self.after_return = *last == b'\r';
        }
        is_text
    }

    pub(super) fn step(&mut self, byte: u8, text: &mut Vec<u8>) -> Option<Event> {
        match (std::mem::take(&mut self.state), byte) {
            (State::Text, IAC) => self.state = State::Command,
            // A relay drops the urgent byte of a Synch, which may leave its IAC before text.
            (State::Text, _) | (State::Command, IAC | ..FIRST_COMMAND) => {
                if !(self.after_return && byte == 0) {
                    text.push(byte);
                }
                self.after_return = byte == b'\r';
            }
            (State::Inside, IAC) => self.state = State::CommandInside,
            (State::Inside, _) | (State::CommandInside, IAC) => self.keep(byte),
            (State::CommandInside, SE) => return Some(Event::Subnegotiation(self.start)),
            (State::Command | State::CommandInside, WILL..=DONT) => {
                self.state = State::Option(byte)
            }
            (State::Command | State::CommandInside, SB) => {
                (self.state, self.start, self.length) = (State::Inside, [0; 2], 0);
            }
            // Go Ahead, the Data Mark and the like mean nothing to a screen.
            (State::Command | State::CommandInside, _) => {}
            (State::Option(verb), _) => return Some(Event::Negotiation(verb, byte)),
        }
        None
    }

    fn keep(&mut self, byte: u8) {
        if let Some(slot) = self.start.get_mut(usize::from(self.length)) {
            *slot = byte;
        }
        self.length += 1;
        self.state = if self.length < LONGEST { State::Inside } else { State::Text };
    }
}
