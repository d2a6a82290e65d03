//! The text that patterns see: no escape sequences, and `\n` at the end of each line.

use super::{Piece, Scanner};

#[derive(Default)]
pub(crate) struct Plain {
    scanner: Scanner,
    /// A carriage return waits until it is known not to end a line.
    returned: bool,
    is_mid_line: bool,
}

impl Plain {
    /// The text that these bytes add.
    pub(crate) fn convert(&mut self, bytes: &[u8]) -> String {
        let mut plain = String::with_capacity(bytes.len());
        self.scanner.scan(bytes, &mut |piece| {
            let text = match piece {
                Piece::Text(text) => text,
                Piece::Backspace => "\x08",
                // At the start of a line it moves nothing, and bash sends one there.
                Piece::Return => return self.returned = self.is_mid_line,
                Piece::Control { .. } => return,
            };
            if std::mem::take(&mut self.returned) && !text.starts_with('\n') {
                plain.push('\r');
            }
            plain.push_str(text);
            self.is_mid_line = !text.ends_with('\n');
        });
        plain
    }
}
