//! The line editor for a question of the login.

use sessmux_secrets::Secret;
use zeroize::Zeroizing;

/// OpenSSH reads no longer answer. Reserved up front, so that no copy is left in freed memory.
const LONGEST: usize = 1024;

pub(super) struct Answer {
    text: Zeroizing<Vec<u8>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Progress {
    Editing,
    Entered,
    Cancelled,
}

impl Answer {
    pub(super) fn new() -> Self {
        Self { text: Zeroizing::new(Vec::with_capacity(LONGEST)) }
    }

    /// Applies keys up to the first Enter, and adds their echo to `shown`.
    pub(super) fn edit(&mut self, keys: &[u8], shown: &mut Vec<u8>) -> Progress {
        let mut keys = keys.iter().copied();
        while let Some(key) = keys.next() {
            match key {
                b'\r' | b'\n' => return Progress::Entered,
                0x03 => return Progress::Cancelled,
                0x04 if self.text.is_empty() => return Progress::Cancelled,
                0x08 | 0x7f => _ = self.erase(shown),
                0x15 => while self.erase(shown) {},
                // Cursor keys are no part of a password.
                0x1b => {
                    if matches!(keys.next(), Some(b'[' | b'O')) {
                        keys.find(|byte| *byte >= 0x40);
                    }
                }
                0x20.. if self.text.len() < LONGEST => {
                    self.text.push(key);
                    shown.push(key);
                }
                _ => {}
            }
        }
        Progress::Editing
    }

    fn erase(&mut self, shown: &mut Vec<u8>) -> bool {
        let Some(start) = self.text.iter().rposition(|byte| byte & 0xc0 != 0x80) else {
            return false;
        };
        self.text.truncate(start);
        shown.extend(b"\x08 \x08");
        true
    }

    pub(super) fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.text)
    }

    pub(super) fn into_secret(self) -> Secret {
        Secret::new(self.text().into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erasing_and_cursor_keys_leave_only_what_was_meant() {
        let mut answer = Answer::new();
        let progress = answer.edit("wrong\x15pä\x7fa\x1b[1;5Dß\rmore".as_bytes(), &mut Vec::new());
        assert_eq!((progress, answer.into_secret().expose()), (Progress::Entered, "paß"));
    }
}
