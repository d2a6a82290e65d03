//! Splits output into text and the few controls that move along a line.

const ESCAPE: u8 = 0x1b;

pub(crate) enum Piece<'a> {
    /// Whole characters. A byte that is not UTF-8 comes as U+FFFD.
    Text(&'a str),
    Return,
    Backspace,
    /// `CSI number action`, with 0 for no number.
    Control {
        number: usize,
        action: u8,
    },
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    Escape,
    Intermediate,
    Control(usize),
    /// OSC, DCS and their kin.
    String,
}

#[derive(Default)]
pub(crate) struct Scanner {
    state: State,
    /// The start of a character whose rest has not come.
    partial: Vec<u8>,
}

impl Scanner {
    pub(crate) fn scan(&mut self, bytes: &[u8], emit: &mut impl FnMut(Piece)) {
        let mut joined = std::mem::take(&mut self.partial);
        let mut rest = bytes;
        if !joined.is_empty() {
            joined.extend(bytes);
            rest = &joined;
        }
        while let Some(&byte) = rest.first() {
            let used = match self.state {
                State::Text => self.text(rest, emit),
                _ => self.sequence(byte, emit),
            };
            rest = &rest[used..];
        }
    }

    fn text(&mut self, bytes: &[u8], emit: &mut impl FnMut(Piece)) -> usize {
        let stop = memchr::memchr3(ESCAPE, b'\r', 0x08, bytes);
        let run = &bytes[..stop.unwrap_or(bytes.len())];
        match str::from_utf8(run) {
            Ok("") => {}
            Ok(text) => emit(Piece::Text(text)),
            Err(_) => {
                let last = run.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
                if stop.is_none() && str::from_utf8(last).is_err_and(|it| it.error_len().is_none())
                {
                    self.partial = last.into();
                }
                if let whole @ [_, ..] = &run[..run.len() - self.partial.len()] {
                    emit(Piece::Text(&String::from_utf8_lossy(whole)));
                }
            }
        }
        match stop.map(|stop| bytes[stop]) {
            None => return run.len(),
            Some(ESCAPE) => self.state = State::Escape,
            Some(b'\r') => emit(Piece::Return),
            Some(_) => emit(Piece::Backspace),
        }
        run.len() + 1
    }

    /// Returns 0 for a byte that breaks the sequence off, and so is text again.
    fn sequence(&mut self, byte: u8, emit: &mut impl FnMut(Piece)) -> usize {
        self.state = match (self.state, byte) {
            (_, ESCAPE) => State::Escape,
            (_, 0x18 | 0x1a) | (State::String, 0x07) => State::Text,
            (State::String, _) => State::String,
            (_, ..0x20 | 0x7f..) => {
                self.state = State::Text;
                return 0;
            }
            (State::Escape, b'[') => State::Control(0),
            (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => State::String,
            (State::Control(number), b'0'..=b'9') => {
                State::Control((number * 10 + usize::from(byte - b'0')).min(9999))
            }
            (State::Control(number), 0x40..) => {
                emit(Piece::Control { number, action: byte });
                State::Text
            }
            (State::Control(number), _) => State::Control(number),
            (_, ..0x30) => State::Intermediate,
            _ => State::Text,
        };
        1
    }
}
