//! What a key means to those parts of sessmux that take keys themselves.

use sessmux_core::Input;
use sessmux_vt::{Key, KeyCode, Modifiers};

/// The character that a key types, if it types one.
pub(crate) fn character(key: Key) -> Option<char> {
    match key.code {
        KeyCode::Char(character) if key.modifiers == Modifiers::NONE => Some(character),
        _ => None,
    }
}

/// It is empty for what is no key.
pub(crate) fn key_name(input: &Input) -> String {
    if let Input::Key(key) = input { key.to_string() } else { String::new() }
}

/// The program underneath may have the keypad send its own codes.
pub(crate) fn without_keypad(input: &Input) -> Input {
    match input {
        Input::Key(key) if let KeyCode::Keypad(character) = key.code => {
            Input::Key(Key::new(KeyCode::Char(character), key.modifiers))
        }
        _ => input.clone(),
    }
}
