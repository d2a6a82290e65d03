//! Splits output into text, strings and escape sequences.
//!
//! `vte` parses the sequences. Text stays out of it so that it can be printed a run at a time, and
//! so do strings, because `vte` buffers an OSC without limit when its `std` feature is on.

pub(crate) mod utf8;

use crate::emulator::{Emulator, osc_limit};
use utf8::Decoded;

/// The buffer gives back any more than this after a long string.
const KEPT_BYTES: usize = 1024;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Text,
    /// Inside a character, whose first bytes are in the buffer.
    Character,
    /// Just after ESC.
    Escape,
    /// Inside a sequence that ends with a byte from `first_final` to `~`.
    Sequence { first_final: u8 },
    /// Inside an OSC string, which gathers in the buffer.
    Osc,
    /// Inside a DCS, SOS, PM or APC string, none of which is kept.
    Ignored,
}

/// What a piece of output may do to the cursor's row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    None,
    FeedsLine,
    Moves,
    Scrolls,
}

#[derive(Default)]
pub(crate) struct Parser {
    state: State,
    buffer: Vec<u8>,
    sequences: vte::Parser,
}

impl Parser {
    pub(crate) fn advance(&mut self, emulator: &mut Emulator, mut bytes: &[u8]) {
        while let Some(&first) = bytes.first() {
            // Each step takes some bytes, or changes the state, or both.
            let taken = match self.state {
                State::Text => self.text(emulator, bytes),
                State::Character => self.character(emulator, first),
                State::Escape => self.escape(emulator, first),
                State::Sequence { first_final } => self.sequence(emulator, bytes, first_final),
                State::Osc | State::Ignored => self.string(emulator, bytes),
            };
            bytes = &bytes[taken..];
        }
    }

    /// The length of the piece that `bytes` start with. One that has an effect is a single byte.
    pub(crate) fn next_piece(&self, bytes: &[u8]) -> (usize, Effect) {
        let end = bytes.iter().position(|byte| match self.state {
            State::Escape => true,
            State::Sequence { first_final } => *byte >= first_final || *byte < b' ',
            _ => matches!(*byte, b'\n'..=0x0c | CAN | SUB | BEL | ESC),
        });
        let effect = match (self.state, bytes[0]) {
            (State::Osc | State::Ignored, _) => Effect::None,
            (_, b'\n'..=0x0c) | (State::Escape, b'D' | b'E') => Effect::FeedsLine,
            (State::Escape, b'M' | b'8') => Effect::Moves,
            (State::Sequence { first_final: b'@' }, last) if b"ABEFHdefu".contains(&last) => {
                Effect::Moves
            }
            (State::Sequence { first_final: b'@' }, b'S' | b'T') => Effect::Scrolls,
            _ => Effect::None,
        };
        (end.unwrap_or(bytes.len()).max(1), effect)
    }

    fn text(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let mut rest = bytes;
        while let Some(&first) = rest.first() {
            let taken = match first {
                b' '..=b'~' => {
                    let length = printable_prefix(rest);
                    emulator.print_ascii(&rest[..length]);
                    length
                }
                ESC => match plain_sgr(emulator, rest) {
                    Some(length) => length,
                    None => {
                        self.state = State::Escape;
                        return bytes.len() - rest.len() + 1;
                    }
                },
                0x80.. => match utf8::decode(rest) {
                    Decoded::Character(character, length) => {
                        emulator.print(character);
                        length + emulator.append_text(&rest[length..])
                    }
                    Decoded::Incomplete => {
                        self.buffer.extend_from_slice(rest);
                        self.state = State::Character;
                        rest.len()
                    }
                },
                _ => {
                    emulator.control(first);
                    1
                }
            };
            rest = &rest[taken..];
        }
        bytes.len()
    }

    fn character(&mut self, emulator: &mut Emulator, byte: u8) -> usize {
        let held = self.buffer.len();
        self.buffer.push(byte);
        let Decoded::Character(character, length) = utf8::decode(&self.buffer) else { return 1 };
        emulator.print(character);
        self.buffer.clear();
        self.state = State::Text;
        length - held
    }

    fn escape(&mut self, emulator: &mut Emulator, byte: u8) -> usize {
        match byte {
            b']' => self.state = State::Osc,
            b'P' | b'X' | b'^' | b'_' => self.state = State::Ignored,
            b' '..=b'~' => {
                self.sequences.advance(emulator, &[ESC, byte]);
                self.state = match byte {
                    b'[' => State::Sequence { first_final: b'@' },
                    b' '..=b'/' => State::Sequence { first_final: b'0' },
                    _ => State::Text,
                };
            }
            CAN | SUB => self.state = State::Text,
            _ => emulator.control(byte),
        }
        1
    }

    fn sequence(&mut self, emulator: &mut Emulator, bytes: &[u8], first_final: u8) -> usize {
        let ends =
            |byte: &u8| (first_final..=b'~').contains(byte) || matches!(*byte, CAN | SUB | ESC);
        let end = bytes.iter().position(ends);
        let taken = end.map_or(bytes.len(), |end| end + 1);
        self.sequences.advance(emulator, &bytes[..taken]);
        if let Some(end) = end {
            self.finish(bytes[end]);
        }
        taken
    }

    fn string(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let osc = self.state == State::Osc;
        let ends = |&byte: &u8| matches!(byte, CAN | SUB | ESC) || (osc && byte == BEL);
        let end = bytes.iter().position(ends);
        if osc {
            // The first bytes decide the limit. One byte beyond it shows that the string was cut.
            let text = &bytes[..end.unwrap_or(bytes.len())];
            let (start, rest) =
                text.split_at(text.len().min(3usize.saturating_sub(self.buffer.len())));
            self.buffer.extend_from_slice(start);
            let room = osc_limit(&self.buffer) + 1 - self.buffer.len();
            self.buffer.extend_from_slice(&rest[..rest.len().min(room)]);
        }
        let Some(end) = end else { return bytes.len() };
        if osc && matches!(bytes[end], BEL | ESC) {
            let is_whole = self.buffer.len() <= osc_limit(&self.buffer);
            emulator.osc(&self.buffer, is_whole, if bytes[end] == BEL { "\x07" } else { "\x1b\\" });
        }
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BYTES);
        self.finish(bytes[end]);
        end + 1
    }

    fn finish(&mut self, last: u8) {
        self.state = if last == ESC { State::Escape } else { State::Text };
    }
}

/// The length of the run of printable ASCII at the start of `bytes`, found a word at a time.
#[inline]
fn printable_prefix(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // One of the two sums sets the top bit of any byte outside 0x20..=0x7e. A carry can only
        // start in such a byte, so the first flagged byte is right.
        let word = u64::from_le_bytes(*word);
        let flagged = (word.wrapping_sub(ONES * 0x20) | word.wrapping_add(ONES)) & (ONES * 0x80);
        if flagged != 0 {
            return index * 8 + flagged.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count()
}

/// Applies a whole SGR of only digits and semicolons at the start of `bytes`, and returns its
/// length. Coloured output is mostly these; see the `colour` benchmark.
#[inline]
fn plain_sgr(emulator: &mut Emulator, bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"\x1b[0m") {
        emulator.reset_style();
        return Some(4);
    }
    let mut parameters = [[0u16]; 16];
    let (mut count, mut value) = (0, 0u32);
    for (index, &byte) in bytes.strip_prefix(b"\x1b[")?.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = (value * 10 + u32::from(byte - b'0')).min(u16::MAX.into()),
            b';' | b'm' => {
                *parameters.get_mut(count)? = [value as u16];
                (count, value) = (count + 1, 0);
                if byte == b'm' {
                    emulator.sgr(parameters[..count].iter().map(|parameter| &parameter[..]));
                    return Some(index + 3);
                }
            }
            _ => break,
        }
    }
    None
}
