//! What can be typed into a session.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use sessmux_vt::{Key, KeyCode, Modes, Modifiers, Mouse};

/// One piece of input, not yet encoded for the modes of the pane that gets it.
#[derive(Clone)]
#[non_exhaustive]
pub enum Input {
    /// Bytes that mean the same in every mode.
    Text(Bytes),
    /// A key.
    Key(Key),
    /// Pasted text.
    Paste(Paste),
    /// A mouse event, in the pane's own coordinates.
    Mouse(Mouse),
    /// The outer terminal gained or lost the focus.
    Focus(bool),
}

/// Pasted text. However many panes get it, it is encoded twice at most.
#[derive(Clone)]
pub struct Paste(Arc<(Bytes, [OnceLock<Bytes>; 2])>);

impl Paste {
    /// Wraps the text, without its markers.
    pub fn new(text: impl Into<Bytes>) -> Self {
        Self(Arc::new((text.into(), Default::default())))
    }

    /// The text as it was pasted.
    pub fn text(&self) -> &[u8] {
        &self.0.0
    }

    pub(super) fn shared(&self) -> Bytes {
        self.0.0.clone()
    }
}

impl Input {
    pub(super) fn encode(&self, modes: impl Fn() -> Modes) -> Bytes {
        let mut bytes = Vec::new();
        match self {
            Self::Text(text) => return text.clone(),
            Self::Key(key) => modes().encode_key(*key, &mut bytes),
            Self::Mouse(mouse) => modes().encode_mouse(*mouse, &mut bytes),
            Self::Focus(gained) if modes().focus_events => {
                bytes.extend(if *gained { b"\x1b[I" } else { b"\x1b[O" });
            }
            Self::Focus(_) => {}
            Self::Paste(paste) => {
                let modes = modes();
                let encode = || {
                    modes.encode_paste(paste.text(), &mut bytes);
                    bytes.into()
                };
                return paste.0.1[usize::from(modes.bracketed_paste)].get_or_init(encode).clone();
            }
        }
        bytes.into()
    }

    /// Whether it is the user's doing, and not a report of the mouse or the focus.
    pub(super) fn is_typed(&self) -> bool {
        !matches!(self, Self::Mouse(_) | Self::Focus(_))
    }

    pub(crate) fn is_interrupt(&self) -> bool {
        self.control_byte() == Some(0x03)
    }

    /// Whether a shell starts afresh after this. A paste may leave its last line unfinished.
    pub(crate) fn ends_line(&self) -> bool {
        self.is_enter() || self.is_interrupt()
    }

    pub(super) fn is_enter(&self) -> bool {
        matches!(self.control_byte(), Some(b'\r' | b'\n'))
    }

    /// The control character that a shell gets for this key, whichever encoding it came in. Alt
    /// only puts an Escape before it.
    fn control_byte(&self) -> Option<u8> {
        let Self::Key(key) = self else { return None };
        let Key { code, modifiers } = key.plain()?;
        match code {
            KeyCode::Enter | KeyCode::Keypad('\r') => Some(b'\r'),
            KeyCode::Char(letter @ 'a'..='z') if modifiers.contains(Modifiers::CONTROL) => {
                Some(letter as u8 & 0x1f)
            }
            _ => None,
        }
    }

    /// Whether the legacy encoding says all that there is to say of it.
    pub(super) fn is_plain_key(&self) -> bool {
        matches!(self, Self::Key(key) if key.plain() == Some(*key))
    }
}

/// Anything typed may be a password.
impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Input(***)")
    }
}
