//! The names of keys, as tmux spells them.

use std::fmt;
use std::str::FromStr;

use super::key_bytes::FUNCTION_KEYS;
use super::{Key, KeyCode, Modifiers};

/// A key is displayed by its first name here.
const NAMES: [(&str, KeyCode); 23] = [
    ("Space", KeyCode::Char(' ')),
    ("Enter", KeyCode::Enter),
    ("Tab", KeyCode::Tab),
    ("BSpace", KeyCode::Backspace),
    ("Backspace", KeyCode::Backspace),
    ("Escape", KeyCode::Escape),
    ("Esc", KeyCode::Escape),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PPage", KeyCode::PageUp),
    ("PgUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
    ("NPage", KeyCode::PageDown),
    ("PgDn", KeyCode::PageDown),
    ("Insert", KeyCode::Insert),
    ("IC", KeyCode::Insert),
    ("Delete", KeyCode::Delete),
    ("DC", KeyCode::Delete),
];

const PREFIXES: [(&str, Modifiers); 3] =
    [("C-", Modifiers::CONTROL), ("M-", Modifiers::ALT), ("S-", Modifiers::SHIFT)];

/// Why a text does not name a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseKeyError {
    /// The text is empty, or has only modifiers.
    #[error("the key is missing; write one such as `C-b`, `%` or `F5`")]
    Missing,
    /// What comes before a dash is not a modifier.
    #[error("unknown modifier {0:?}; use `C-` for Control, `M-` for Alt or `S-` for Shift")]
    UnknownModifier(String),
    /// No key has this name.
    #[error(
        "unknown key {0:?}; use one character or a name such as Enter, Space, Up, PageUp or F5"
    )]
    UnknownKey(String),
}

impl FromStr for Key {
    type Err = ParseKeyError;

    fn from_str(mut text: &str) -> Result<Key, ParseKeyError> {
        let mut modifiers = Modifiers::NONE;
        while let Some((rest, modifier)) = strip_modifier(text) {
            (text, modifiers) = (rest, modifiers | modifier);
        }
        if text.eq_ignore_ascii_case("BTab") {
            return Ok(Key::new(KeyCode::Tab, modifiers | Modifiers::SHIFT));
        }
        match (parse_code(text), text.split_once(['-', '+'])) {
            (Some(code), _) => Ok(Key::new(code, modifiers)),
            _ if text.is_empty() => Err(ParseKeyError::Missing),
            (_, Some((before, _))) if !before.is_empty() => {
                Err(ParseKeyError::UnknownModifier(text[..=before.len()].to_owned()))
            }
            _ => Err(ParseKeyError::UnknownKey(text.to_owned())),
        }
    }
}

fn strip_modifier(text: &str) -> Option<(&str, Modifiers)> {
    if let Some(rest) = text.strip_prefix('^').filter(|rest| !rest.is_empty()) {
        return Some((rest, Modifiers::CONTROL));
    }
    let (start, rest) = text.split_at_checked(2)?;
    let (_, modifier) = PREFIXES.iter().find(|(prefix, _)| start.eq_ignore_ascii_case(prefix))?;
    Some((rest, *modifier))
}

fn parse_code(text: &str) -> Option<KeyCode> {
    if let Ok(character) = text.parse() {
        return Some(KeyCode::Char(character));
    }
    if let Some((_, code)) = NAMES.iter().find(|(name, _)| text.eq_ignore_ascii_case(name)) {
        return Some(*code);
    }
    match text.to_ascii_uppercase().as_bytes() {
        b"KPENTER" => Some(KeyCode::Keypad('\r')),
        &[b'K', b'P', key @ (b'*'..=b'9' | b'=')] => Some(KeyCode::Keypad(char::from(key))),
        [b'F', b'1'..=b'9', ..] => {
            let number: u8 = text[1..].parse().ok()?;
            (usize::from(number) <= FUNCTION_KEYS.len()).then_some(KeyCode::Function(number))
        }
        _ => None,
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = PREFIXES.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier));
        let mut text: String = held.map(|(prefix, _)| *prefix).collect();
        match self.code {
            KeyCode::Char(character) if character != ' ' => text.push(character),
            KeyCode::Function(number) => text += &format!("F{number}"),
            KeyCode::Keypad('\r') => text += "KPEnter",
            KeyCode::Keypad(character) => text += &format!("KP{character}"),
            code => text.extend(NAMES.iter().find(|named| named.1 == code).map(|named| named.0)),
        }
        formatter.pad(&text)
    }
}
