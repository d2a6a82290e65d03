//! Parses a session's output, and writes again only text and the sequences that draw.
//!
//! Queries are left out, as the session's own emulator answers them; so are titles, the clipboard
//! and whatever else a host could reach beyond the screen.

use std::collections::BTreeSet;
use std::fmt::Write;

use vte::{Params, Parser, Perform};

/// The modes that pass and are off as a rule: cursor keys, screens, the mouse, focus and pastes.
const MODES: [u16; 10] = [1, 47, 1000, 1002, 1003, 1004, 1006, 1047, 1049, 2004];
/// Wrapping and the cursor, which are on as a rule.
const USUAL_MODES: [u16; 2] = [7, 25];
/// The parser keeps the text of an unfinished OSC, up to this much.
const LONGEST_SEQUENCE: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Filter {
    parser: Parser,
    writer: Writer,
    /// How many bytes have come since any was passed on.
    withheld: usize,
}

#[derive(Default)]
struct Writer {
    text: String,
    modes_on: BTreeSet<u16>,
    is_mid_line: bool,
}

impl Filter {
    pub(super) fn pass(&mut self, output: &[u8]) -> String {
        self.parser.advance(&mut self.writer, output);
        self.withheld = if self.writer.text.is_empty() { self.withheld + output.len() } else { 0 };
        if self.withheld > LONGEST_SEQUENCE {
            (self.parser, self.withheld) = Default::default();
        }
        std::mem::take(&mut self.writer.text)
    }

    /// What undoes all that was passed on, and starts a fresh line.
    pub(super) fn undo(&self) -> String {
        let mut text = String::from("\x1b7\x1b[r\x1b8");
        self.writer.modes_on.iter().for_each(|mode| _ = write!(text, "\x1b[?{mode}l"));
        text += "\x1b[m\x1b[4l\x1b[?7h\x1b[?25h\x1b[0 q\x1b>\x1b(B\x0f";
        text + if self.writer.is_mid_line { "\r\n" } else { "" }
    }
}

impl Perform for Writer {
    fn print(&mut self, character: char) {
        self.text.extend(Some(character).filter(|it| !it.is_control()));
        self.is_mid_line = true;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            // The terminal's driver would add a return to a line feed, but not to an index.
            b'\n' if !self.text.ends_with('\r') => self.text += "\x1bD",
            0x07..=0x0f => self.text.push(byte.into()),
            _ => {}
        }
        self.is_mid_line &= byte != b'\n';
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        if let ([], b'7' | b'8' | b'D' | b'E' | b'M' | b'=' | b'>') | (b"(" | b")", b'0' | b'B') =
            (intermediates, action)
        {
            self.text.push('\x1b');
            self.text.extend(intermediates.iter().chain([&action]).map(|byte| char::from(*byte)));
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], is_cut: bool, action: char) {
        let join = |parts: &[u16]| Vec::from_iter(parts.iter().map(u16::to_string)).join(":");
        let numbers = Vec::from_iter(params.iter().map(join)).join(";");
        match (intermediates, action) {
            _ if is_cut => {}
            (b"?", 'h' | 'l') => {
                params.iter().flatten().for_each(|mode| self.switch(*mode, action));
            }
            (b" ", 'q') => _ = write!(self.text, "\x1b[{numbers} q"),
            ([], 'h' | 'l') if numbers == "4" => _ = write!(self.text, "\x1b[4{action}"),
            // `3 J` would erase the user's own history.
            ([], 'J') if numbers == "3" => {}
            ([], _) if "@ABCDEFGHIJKLMPSTXZ`abdefmrsu".contains(action) => {
                let numbers = if numbers == "0" { "" } else { &numbers };
                _ = write!(self.text, "\x1b[{numbers}{action}");
            }
            _ => {}
        }
    }
}

impl Writer {
    fn switch(&mut self, mode: u16, action: char) {
        match action {
            _ if USUAL_MODES.contains(&mode) => {}
            _ if !MODES.contains(&mode) => return,
            'h' => _ = self.modes_on.insert(mode),
            _ => _ = self.modes_on.remove(&mode),
        }
        _ = write!(self.text, "\x1b[?{mode}{action}");
    }
}

#[test]
fn only_text_and_drawing_pass_however_the_output_is_split() {
    let output = "a\x1b[6n\x1b[c\x1b]52;c;eA==\x07\x1bP$qm\x1b\\\x05\x1b[21t\x1b[>4;2m\x1b[?u\
                  \x1b[1;38:5:9mé\x1b[?1049;9001h\x1b[K";
    for size in 1..=output.len() {
        let mut filter = Filter::default();
        let passed: String = output.as_bytes().chunks(size).map(|it| filter.pass(it)).collect();
        assert_eq!(passed, "a\x1b[1;38:5:9mé\x1b[?1049h\x1b[K");
        assert!(filter.undo().contains("\x1b[?1049l"));
    }
}
