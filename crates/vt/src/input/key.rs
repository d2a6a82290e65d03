//! A key press.

use std::ops::BitOr;

/// A key and the modifiers held with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// The key itself.
    pub code: KeyCode,
    /// What was held.
    pub modifiers: Modifiers,
}

/// A key without its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyCode {
    /// A key that types this character.
    Char(char),
    /// Enter or Return.
    Enter,
    /// Tab.
    Tab,
    /// Backspace.
    Backspace,
    /// Escape.
    Escape,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// Home.
    Home,
    /// End.
    End,
    /// Page Up.
    PageUp,
    /// Page Down.
    PageDown,
    /// Insert.
    Insert,
    /// Delete.
    Delete,
    /// F1 to F20.
    Function(u8),
    /// The keypad key that types this character, or `'\r'` for its Enter.
    Keypad(char),
}

/// A set of modifier keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers(u8);

impl Key {
    /// Spellings that a terminal cannot tell apart give equal keys: `C-B` is `C-b`, `C-m` is
    /// `Enter` and `S-a` is `A`.
    pub fn new(code: KeyCode, modifiers: Modifiers) -> Key {
        let KeyCode::Char(mut character) = code else { return Key { code, modifiers } };
        let byte = match control_byte(character) {
            _ if character.is_ascii_control() => Some(character as u8),
            byte => byte.filter(|_| modifiers.contains(Modifiers::CONTROL)),
        };
        if let Some(byte) = byte {
            let key = Key::from_byte(byte);
            return Key { modifiers: key.modifiers | modifiers.without(Modifiers::CONTROL), ..key };
        }
        let mut modifiers = modifiers;
        if character.is_ascii_alphabetic() && modifiers.contains(Modifiers::SHIFT) {
            character.make_ascii_uppercase();
            modifiers = modifiers.without(Modifiers::SHIFT);
        }
        Key { code: KeyCode::Char(character), modifiers }
    }

    /// The key that sends this single byte. A byte above 0x7f is read as Latin-1.
    pub fn from_byte(byte: u8) -> Key {
        let (code, modifiers) = match byte {
            b'\t' => (KeyCode::Tab, Modifiers::NONE),
            b'\r' => (KeyCode::Enter, Modifiers::NONE),
            0x1b => (KeyCode::Escape, Modifiers::NONE),
            0x7f => (KeyCode::Backspace, Modifiers::NONE),
            0 => (KeyCode::Char(' '), Modifiers::CONTROL),
            1..=0x1f => {
                (KeyCode::Char(char::from((byte | 0x40).to_ascii_lowercase())), Modifiers::CONTROL)
            }
            _ => (KeyCode::Char(char::from(byte)), Modifiers::NONE),
        };
        Key { code, modifiers }
    }
}

/// The byte that Control turns `character` into, if there is one.
pub(super) fn control_byte(character: char) -> Option<u8> {
    match character {
        ' ' | '2' => Some(0),
        '3'..='7' => Some(character as u8 - b'3' + 0x1b),
        '/' | '-' => Some(0x1f),
        '?' | '8' => Some(0x7f),
        '@'..='~' => Some(character as u8 & 0x1f),
        _ => None,
    }
}

impl Modifiers {
    /// The empty set.
    pub const NONE: Modifiers = Modifiers(0);
    /// Shift.
    pub const SHIFT: Modifiers = Modifiers(1);
    /// Alt or Meta.
    pub const ALT: Modifiers = Modifiers(2);
    /// Control.
    pub const CONTROL: Modifiers = Modifiers(4);
    /// The Windows or Command key, which only kitty's protocol reports.
    pub(super) const SUPER: Modifiers = Modifiers(8);

    /// The modifiers that the `5` of `CSI 1;5 A` stands for. Meta counts as Alt.
    pub fn from_xterm(parameter: u16) -> Modifiers {
        let bits = parameter.saturating_sub(1) as u8;
        Modifiers(bits & 7) | if bits & 8 == 0 { Modifiers::NONE } else { Modifiers::ALT }
    }

    /// The same in kitty's protocol, where Hyper and Meta count as Super and locks do not count.
    pub fn from_kitty(parameter: u16) -> Modifiers {
        let bits = parameter.saturating_sub(1) as u8;
        Modifiers(bits & 7) | if bits & 0b11_1000 == 0 { Modifiers::NONE } else { Modifiers::SUPER }
    }

    /// Whether every modifier of `other` is in this set.
    pub fn contains(self, other: Modifiers) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn to_xterm(self) -> u8 {
        self.0 + 1
    }

    pub(super) fn only(self, other: Modifiers) -> Modifiers {
        Modifiers(self.0 & other.0)
    }

    pub(super) fn without(self, other: Modifiers) -> Modifiers {
        Modifiers(self.0 & !other.0)
    }
}

impl BitOr for Modifiers {
    type Output = Modifiers;

    fn bitor(self, other: Modifiers) -> Modifiers {
        Modifiers(self.0 | other.0)
    }
}
