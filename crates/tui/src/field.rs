//! A short text that is being typed.

use sessmux_core::Input;
use sessmux_vt::{Key, KeyCode, Modifiers};

const LONGEST: usize = 200;

pub(crate) enum Edit {
    Entered,
    Cancelled,
    Editing,
}

/// The character that a key types, if it types one.
pub(crate) fn character(key: Key) -> Option<char> {
    match key.code {
        KeyCode::Char(character) if key.modifiers == Modifiers::NONE => Some(character),
        _ => None,
    }
}

pub(crate) fn edit(text: &mut String, input: &Input) -> Edit {
    match input {
        Input::Key(key) if key.code == KeyCode::Enter => return Edit::Entered,
        Input::Key(key) if b"\x1b\x03".map(Key::from_byte).contains(key) => return Edit::Cancelled,
        Input::Key(key) if b"\x7f\x08".map(Key::from_byte).contains(key) => _ = text.pop(),
        Input::Key(key) if *key == Key::from_byte(0x15) => text.clear(),
        Input::Key(key) => text.extend(character(*key)),
        Input::Paste(paste) => *text += &String::from_utf8_lossy(paste.text()),
        _ => {}
    }
    *text = text.chars().filter(|c| !c.is_control()).take(LONGEST).collect();
    Edit::Editing
}
