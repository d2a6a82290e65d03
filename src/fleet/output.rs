//! Where the output of one host goes.

use bytes::Bytes;
use sessmux_transport::Stream;

use super::{Outcome, Printer, Status};

/// The most that is kept of one stream, for JSON or for gathering.
const MOST_KEPT: usize = 64 << 20;
/// A longer line is printed in parts.
const LONGEST_LINE: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// As it comes, for one host.
    Raw,
    /// Whole lines, each after its host's name.
    Lines,
    Gathered,
    Json,
}

pub(crate) struct HostOutput {
    pub(super) name: String,
    form: Form,
    printer: Printer,
    /// Not yet printed, of standard output and standard error.
    pub(super) kept: [Vec<u8>; 2],
}

impl HostOutput {
    pub(super) fn new(name: &str, form: Form, printer: Printer) -> Self {
        Self { name: name.into(), form, printer, kept: Default::default() }
    }

    pub(crate) async fn write(&mut self, stream: Stream, data: Bytes) -> Result<(), Outcome> {
        let kept = &mut self.kept[usize::from(stream == Stream::Stderr)];
        match self.form {
            Form::Raw => self.printer.print(stream, data).await,
            Form::Lines => {
                let whole =
                    data.iter().rposition(|byte| *byte == b'\n').map(|end| kept.len() + end + 1);
                kept.extend_from_slice(&data);
                if let Some(end) = whole.or((kept.len() > LONGEST_LINE).then_some(kept.len())) {
                    let lines =
                        labelled(&self.name, &kept[..end], self.printer.is_terminal(stream));
                    kept.drain(..end);
                    self.printer.print(stream, lines).await;
                }
            }
            Form::Gathered | Form::Json if kept.len() + data.len() > MOST_KEPT => {
                let why = format!(
                    "its output is over {} MiB; run it without --json or --gather",
                    MOST_KEPT >> 20
                );
                return Err(Outcome::error(Status::Failed, why));
            }
            Form::Gathered | Form::Json => kept.extend_from_slice(&data),
        }
        Ok(())
    }
}

/// Puts `label` before each line. An empty label adds nothing.
pub(super) fn labelled(label: &str, text: &[u8], for_terminal: bool) -> Vec<u8> {
    let mut lines = Vec::with_capacity(text.len() * 2);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        if !label.is_empty() {
            lines.extend(label.bytes().chain(*b": "));
        }
        if for_terminal {
            lines.extend(harmless(line).bytes());
        } else {
            lines.extend(line);
        }
        lines.push(b'\n');
    }
    lines
}

/// A carriage return or an escape would let one host pose as another.
fn harmless(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(line));
    let mut text = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            '\t' => text.push('\t'),
            '\0'..' ' | '\x7f' => text.extend(['^', (character as u8 ^ 0x40).into()]),
            _ if character.is_control() => text.push('?'),
            _ => text.push(character),
        }
    }
    text
}
