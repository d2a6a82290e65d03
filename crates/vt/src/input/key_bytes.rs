//! The bytes that xterm sends for a key.

use super::key::control_byte;
use super::{Key, KeyCode, Modifiers};
use crate::Modes;

/// The number in `CSI n ~` for each function key from F1.
pub(super) const FUNCTION_KEYS: [u8; 20] =
    [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34];

impl Modes {
    /// Appends what a program in these modes expects for `key`. A modifier that has no encoding
    /// with that key is left out.
    pub fn encode_key(&self, key: Key, out: &mut Vec<u8>) {
        if self.keys.encode(key, out) {
            return;
        }
        let Some(Key { code, modifiers }) = key.plain() else { return };
        let mut cursor = |last| lettered(last, self.application_cursor, modifiers, out);
        match code {
            KeyCode::Up => cursor('A'),
            KeyCode::Down => cursor('B'),
            KeyCode::Right => cursor('C'),
            KeyCode::Left => cursor('D'),
            KeyCode::End => cursor('F'),
            KeyCode::Home => cursor('H'),
            KeyCode::Insert => numbered(2, modifiers, out),
            KeyCode::Delete => numbered(3, modifiers, out),
            KeyCode::PageUp => numbered(5, modifiers, out),
            KeyCode::PageDown => numbered(6, modifiers, out),
            KeyCode::Function(number @ 1..=4) => {
                lettered(char::from(b'O' + number), true, modifiers, out);
            }
            KeyCode::Function(number) => {
                if let Some(&number) = FUNCTION_KEYS.get(usize::from(number).wrapping_sub(1)) {
                    numbered(number, modifiers, out);
                }
            }
            KeyCode::Keypad(key @ ('*'..='9' | '\r' | '=')) if self.application_keypad => {
                let last = if key == '=' { b'X' } else { key as u8 + 0x40 };
                alt(modifiers, out);
                out.extend_from_slice(&[0x1b, b'O', last]);
            }
            KeyCode::Tab if modifiers.contains(Modifiers::SHIFT) => {
                alt(modifiers, out);
                out.extend_from_slice(b"\x1b[Z");
            }
            KeyCode::Tab => typed('\t', modifiers, out),
            KeyCode::Enter => typed('\r', modifiers, out),
            KeyCode::Escape => typed('\x1b', modifiers, out),
            KeyCode::Backspace => typed('\x7f', modifiers, out),
            KeyCode::Char(character) | KeyCode::Keypad(character) => {
                typed(character, modifiers, out)
            }
        }
    }
}

fn alt(modifiers: Modifiers, out: &mut Vec<u8>) {
    if modifiers.contains(Modifiers::ALT) {
        out.push(0x1b);
    }
}

fn typed(character: char, modifiers: Modifiers, out: &mut Vec<u8>) {
    alt(modifiers, out);
    match control_byte(character) {
        Some(byte) if modifiers.contains(Modifiers::CONTROL) => out.push(byte),
        _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}

pub(super) fn lettered(last: char, ss3: bool, modifiers: Modifiers, out: &mut Vec<u8>) {
    match modifiers {
        Modifiers::NONE => {
            out.extend_from_slice(&[0x1b, if ss3 { b'O' } else { b'[' }, last as u8])
        }
        _ => out.extend(format!("\x1b[1;{}{last}", modifiers.to_xterm()).bytes()),
    }
}

pub(super) fn numbered(number: u8, modifiers: Modifiers, out: &mut Vec<u8>) {
    match modifiers {
        Modifiers::NONE => out.extend(format!("\x1b[{number}~").bytes()),
        _ => out.extend(format!("\x1b[{number};{}~", modifiers.to_xterm()).bytes()),
    }
}
