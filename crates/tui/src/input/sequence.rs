//! The meaning of one escape sequence from a terminal.

use sessmux_core::Input;
use sessmux_vt::{Key, KeyCode, Modifiers, Mouse};

use super::{extended, reply};

/// No key or mouse report comes near this length.
const LONGEST_CONTROL: usize = 64;
/// Nor does any reply that a terminal sends unasked.
const LONGEST_STRING: usize = 4096;

pub(super) enum Parsed {
    Input(Input),
    PasteStart,
    /// An answer to a query. It is no key, and must reach no pane.
    Reply,
    /// Some key that we have no name for; its bytes go on as they are.
    Unknown,
    /// The Escape starts no sequence.
    Escape,
    Incomplete,
}

/// Parses bytes that start with Escape, and says how many were used.
pub(super) fn parse(bytes: &[u8]) -> (Parsed, usize) {
    match bytes[1..] {
        [] | [b'O' | b'P' | b']' | b'_'] | [b'[', b'['] => (Parsed::Incomplete, 0),
        // The Linux console's F1 to F5.
        [b'[', b'[', last @ b'A'..=b'E', ..] => (key(KeyCode::Function(last - b'@'), 1), 4),
        [b'[', b'M', ..] => old_mouse(bytes),
        [b'[', ..] => control_sequence(bytes),
        [b'O', last, ..] => match letter_key(last).or_else(|| keypad_key(last)) {
            Some(code) => (key(code, 1), 3),
            None => (Parsed::Escape, 1),
        },
        [b']', b'0'..=b'9', ..] | [b'P', b'0' | b'1' | b'>' | b'!', ..] | [b'_', b'G', ..] => {
            string(bytes)
        }
        _ => (Parsed::Escape, 1),
    }
}

fn string(bytes: &[u8]) -> (Parsed, usize) {
    let Some(end) = bytes.iter().take(LONGEST_STRING).skip(2).position(u8::is_ascii_control) else {
        return (if bytes.len() < LONGEST_STRING { Parsed::Incomplete } else { Parsed::Escape }, 1);
    };
    match bytes[2 + end..] {
        [0x07, ..] => (Parsed::Reply, end + 3),
        [0x1b, b'\\', ..] => (Parsed::Reply, end + 4),
        [0x1b] => (Parsed::Incomplete, 0),
        _ => broken(bytes, 2 + end),
    }
}

/// A sequence that breaks off after `length` bytes. If it was a reply, they are no keys either.
fn broken(bytes: &[u8], length: usize) -> (Parsed, usize) {
    if reply::is_begun(bytes) { (Parsed::Reply, length) } else { (Parsed::Escape, 1) }
}

fn control_sequence(bytes: &[u8]) -> (Parsed, usize) {
    let length = bytes[2..]
        .iter()
        .take(LONGEST_CONTROL)
        .take_while(|byte| (0x20..0x40).contains(*byte))
        .count();
    let (body, last) = match bytes.get(2 + length) {
        Some(&last @ 0x40..0x7f) => (&bytes[2..2 + length], last),
        Some(_) => return broken(bytes, 2 + length),
        None => return (Parsed::Incomplete, 0),
    };
    let parsed = match (body, last) {
        ([b'<', numbers @ ..], b'M' | b'm') => match parameters(numbers).as_deref() {
            Some(&[button, column, row]) => mouse(button, column, row, last == b'm'),
            _ => Parsed::Reply,
        },
        ([b'?' | b'>' | b'=', ..], _) | ([.., b'$'], b'y') | ([_, ..], b'n' | b't') => {
            Parsed::Reply
        }
        (_, b'u') => exact(extended::kitty_key(body)),
        _ => parameters(body).map_or(Parsed::Unknown, |numbers| plain_sequence(&numbers, last)),
    };
    (parsed, length + 3)
}

fn exact(key: Option<Key>) -> Parsed {
    key.map_or(Parsed::Reply, |key| Parsed::Input(Input::Key(key)))
}

fn plain_sequence(numbers: &[u16], last: u8) -> Parsed {
    let known = |code: Option<KeyCode>, modifiers| {
        code.map_or(Parsed::Unknown, |code| key(code, modifiers))
    };
    match (numbers, last) {
        ([], b'I' | b'O') => Parsed::Input(Input::Focus(last == b'I')),
        ([], b'Z') => key(KeyCode::Tab, 2),
        ([200], b'~') => Parsed::PasteStart,
        ([201], b'~') => Parsed::Reply,
        (&[number], b'~') => known(numbered_key(number), 1),
        (&[27, modifiers, number], b'~') => {
            exact(Key::from_number(number.into(), Modifiers::from_xterm(modifiers)))
        }
        // In kitty's protocol, Caps Lock and Num Lock are modifiers.
        (&[number, modifiers @ 65..=256], _) if last != b'R' => {
            match (number, (modifiers - 1) % 64 + 1) {
                (1, 1) if last != b'~' => plain_sequence(&[], last),
                (_, modifiers) => plain_sequence(&[number, modifiers], last),
            }
        }
        (&[number, modifiers @ 1..=8], b'~') => known(numbered_key(number), modifiers),
        ([], _) => known(letter_key(last), 1),
        (&[1, modifiers @ 2..=8], _) => known(letter_key(last), modifiers),
        (_, b'R') => Parsed::Reply,
        _ => Parsed::Unknown,
    }
}

fn parameters(body: &[u8]) -> Option<Vec<u16>> {
    str::from_utf8(body).ok()?.split_terminator(';').map(|number| number.parse().ok()).collect()
}

/// The three-byte report of terminals that have no SGR mouse mode.
fn old_mouse(bytes: &[u8]) -> (Parsed, usize) {
    let Some(&report) = bytes[3..].first_chunk::<3>() else { return (Parsed::Incomplete, 0) };
    let [button, column, row] = report.map(|byte| u16::from(byte.saturating_sub(32)));
    let released = button & 0b110_0011 == 3;
    (mouse(if released { button & !3 } else { button }, column, row, released), 6)
}

fn mouse(button: u16, column: u16, row: u16, released: bool) -> Parsed {
    Parsed::Input(Input::Mouse(Mouse::new(
        button,
        column.saturating_sub(1),
        row.saturating_sub(1),
        released,
    )))
}

fn key(code: KeyCode, modifiers: u16) -> Parsed {
    Parsed::Input(Input::Key(Key::new(code, Modifiers::from_xterm(modifiers))))
}

fn letter_key(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'F' => KeyCode::End,
        b'H' => KeyCode::Home,
        b'P'..=b'S' => KeyCode::Function(letter - b'O'),
        _ => return None,
    })
}

fn keypad_key(letter: u8) -> Option<KeyCode> {
    matches!(letter, b'M' | b'j'..=b'y').then(|| KeyCode::Keypad((letter - 0x40).into()))
}

fn numbered_key(number: u16) -> Option<KeyCode> {
    Some(match u8::try_from(number).ok()? {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        number @ 11..=15 => KeyCode::Function(number - 10),
        number @ 17..=21 => KeyCode::Function(number - 11),
        number @ 23..=24 => KeyCode::Function(number - 12),
        _ => return None,
    })
}
