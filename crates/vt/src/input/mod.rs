//! Keys, mouse events and pastes, and the bytes that a program expects for them.

mod extended;
mod key;
mod key_bytes;
mod key_names;
mod mouse;
mod paste;

pub use key::{Key, KeyCode, Modifiers};
pub use key_names::ParseKeyError;
pub use mouse::Mouse;
pub use paste::{PASTE_END, PASTE_START};
