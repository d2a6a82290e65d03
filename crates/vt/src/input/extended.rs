//! The bytes for keys that the legacy encoding cannot tell apart.

use super::key::control_byte;
use super::key_bytes::{lettered, numbered};
use super::{Key, KeyCode, Modifiers};
use crate::KeyEncoding;

/// The keypad keys, in the order of kitty's numbers for them.
const KEYPAD: &str = "0123456789./*-+\r=,";
const FIRST_KEYPAD: u32 = 57399;
const F13: u32 = 57376;
/// The keypad's keys with Num Lock off, which follow the others.
const KEYPAD_MOVES: [KeyCode; 10] = {
    use KeyCode::{Delete, Down, End, Home, Insert, Left, PageDown, PageUp, Right, Up};
    [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete]
};

impl Key {
    /// The key that an extended encoding gives this number, if we have a name for it. Unlike
    /// [`Key::new`], this keeps `C-i` apart from `Tab`.
    pub fn from_number(number: u32, mut modifiers: Modifiers) -> Option<Key> {
        let code = match number {
            9 => KeyCode::Tab,
            13 => KeyCode::Enter,
            27 => KeyCode::Escape,
            8 | 127 => KeyCode::Backspace,
            _ if (F13..F13 + 8).contains(&number) => KeyCode::Function((number - F13) as u8 + 13),
            0xe000..=0xf8ff => {
                let index = number.checked_sub(FIRST_KEYPAD)? as usize;
                match KEYPAD.chars().nth(index) {
                    Some(character) => KeyCode::Keypad(character),
                    None => *KEYPAD_MOVES.get(index - KEYPAD.len())?,
                }
            }
            _ => {
                let character = char::from_u32(number).filter(|it| !it.is_control())?;
                let is_control = modifiers.contains(Modifiers::CONTROL);
                KeyCode::Char(match character {
                    'a'..='z' | 'A'..='Z' if is_control => character.to_ascii_lowercase(),
                    _ if character == ' ' || !modifiers.contains(Modifiers::SHIFT) => character,
                    _ => {
                        modifiers = modifiers.without(Modifiers::SHIFT);
                        character.to_ascii_uppercase()
                    }
                })
            }
        };
        Some(Key { code, modifiers })
    }

    /// What the same press is on a terminal without extended keys: `S-Enter` is `Enter`, and
    /// `C-S-c` is `C-c`. There a character with Super is nothing.
    pub fn plain(self) -> Option<Key> {
        let Key { code, modifiers } = self;
        let (alt, is_control) =
            (modifiers.only(Modifiers::ALT), modifiers.contains(Modifiers::CONTROL));
        Some(match code {
            _ if number(code).is_none() => self,
            _ if modifiers.contains(Modifiers::SUPER) => return None,
            KeyCode::Char(character) if is_control && control_byte(character).is_some() => {
                Key::new(code, alt | Modifiers::CONTROL)
            }
            KeyCode::Backspace if is_control => Key::new(KeyCode::Char('\x08'), alt),
            KeyCode::Tab => Key { code, modifiers: modifiers.without(Modifiers::CONTROL) },
            _ => Key { code, modifiers: alt },
        })
    }
}

impl KeyEncoding {
    /// Appends the bytes for `key` and returns true, unless they are the legacy ones.
    pub(super) fn encode(self, key: Key, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        match self {
            Self::Legacy => {}
            Self::Kitty => kitty(key, out),
            Self::OtherKeys if is_well_known(key) => {}
            Self::OtherKeys | Self::AllOtherKeys => xterm(key, out),
        }
        out.len() > start
    }
}

/// The number of a key that types something, in both encodings.
fn number(code: KeyCode) -> Option<u32> {
    Some(match code {
        KeyCode::Char(character) => character.into(),
        KeyCode::Tab => 9,
        KeyCode::Enter => 13,
        KeyCode::Escape => 27,
        KeyCode::Backspace => 127,
        _ => return None,
    })
}

/// The keys that level 1 of `modifyOtherKeys` leaves alone.
fn is_well_known(key: Key) -> bool {
    match key.code {
        KeyCode::Char(character) if key.modifiers.contains(Modifiers::CONTROL) => {
            control_byte(character).is_some()
        }
        KeyCode::Char(_) | KeyCode::Backspace => true,
        _ => key.plain() == Some(key),
    }
}

fn xterm(Key { code, mut modifiers }: Key, out: &mut Vec<u8>) {
    let Some(mut number) = number(code) else { return };
    if modifiers == Modifiers::NONE
        || modifiers.contains(Modifiers::SUPER)
        || modifiers == Modifiers::SHIFT && !matches!(number, 13 | 27 | 32 | 127)
    {
        return;
    }
    // It names the character with Shift applied, and Shift as well.
    if let KeyCode::Char(letter @ ('a'..='z' | 'A'..='Z')) = code
        && (letter.is_ascii_uppercase() || modifiers.contains(Modifiers::SHIFT))
    {
        (number, modifiers) = (letter.to_ascii_uppercase().into(), modifiers | Modifiers::SHIFT);
    }
    out.extend(format!("\x1b[27;{};{number}~", modifiers.to_xterm()).bytes());
}

fn kitty(Key { code, mut modifiers }: Key, out: &mut Vec<u8>) {
    let is_text = modifiers.without(Modifiers::SHIFT) == Modifiers::NONE;
    let number = match code {
        KeyCode::Up => return lettered('A', false, modifiers, out),
        KeyCode::Down => return lettered('B', false, modifiers, out),
        KeyCode::Right => return lettered('C', false, modifiers, out),
        KeyCode::Left => return lettered('D', false, modifiers, out),
        KeyCode::End => return lettered('F', false, modifiers, out),
        KeyCode::Home => return lettered('H', false, modifiers, out),
        // `CSI R` would be a report of the cursor's position.
        KeyCode::Function(3) => return numbered(13, modifiers, out),
        KeyCode::Function(number @ 1..=4) => {
            return lettered(char::from(b'O' + number), false, modifiers, out);
        }
        KeyCode::Function(number @ 13..) => Some(F13 + u32::from(number - 13)),
        KeyCode::Char(_) if is_text => None,
        KeyCode::Keypad(character) if is_text && character != '\r' => {
            return out.push(character as u8);
        }
        KeyCode::Keypad(character) => KEYPAD.find(character).map(|at| FIRST_KEYPAD + at as u32),
        KeyCode::Char(letter @ 'A'..='Z') => {
            modifiers = modifiers | Modifiers::SHIFT;
            Some(letter.to_ascii_lowercase().into())
        }
        // These stay, so that `reset` can be typed after a crash.
        KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace if modifiers == Modifiers::NONE => None,
        _ => number(code),
    };
    match (number, modifiers) {
        (None, _) => {}
        (Some(number), Modifiers::NONE) => out.extend(format!("\x1b[{number}u").bytes()),
        (Some(number), _) => out.extend(format!("\x1b[{number};{}u", modifiers.to_xterm()).bytes()),
    }
}
