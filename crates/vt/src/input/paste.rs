//! Bracketed paste.

use crate::Modes;

/// The marker before a bracketed paste.
pub const PASTE_START: &[u8] = b"\x1b[200~";
/// The marker after a bracketed paste.
pub const PASTE_END: &[u8] = b"\x1b[201~";
/// The same marker with CSI as one character.
const PASTE_END_C1: &[u8] = "\u{9b}201~".as_bytes();

impl Modes {
    /// Appends a paste. Under mode 2004 it goes between markers, and any end marker in the text is
    /// removed so that the rest cannot be taken for typing. All other bytes pass unchanged.
    pub fn encode_paste(&self, text: &[u8], out: &mut Vec<u8>) {
        if !self.bracketed_paste {
            return out.extend_from_slice(text);
        }
        out.reserve(PASTE_START.len() + text.len() + PASTE_END.len());
        out.extend_from_slice(PASTE_START);
        let mut copied = 0;
        for tilde in memchr::memchr_iter(b'~', text) {
            out.extend_from_slice(&text[copied..=tilde]);
            copied = tilde + 1;
            // Looking at the output also finds a marker formed by the removal of another.
            if let Some(marker) = [PASTE_END, PASTE_END_C1].iter().find(|end| out.ends_with(end)) {
                out.truncate(out.len() - marker.len());
            }
        }
        out.extend_from_slice(&text[copied..]);
        out.extend_from_slice(PASTE_END);
    }
}
