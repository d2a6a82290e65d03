//! Operating System Commands: titles, folders, links, colours and the clipboard.

use std::fmt::Write;
use std::sync::Arc;

use super::Emulator;
use crate::Swatch;

/// The most that a program may put on the clipboard.
pub(crate) const CLIPBOARD_LIMIT: usize = 1 << 20;
const MAX_TITLE_BYTES: usize = 1022;
/// Where VTE and iTerm2 draw the line.
const MAX_LINK_BYTES: usize = 2083;
/// Enough for the longest path, with each byte escaped.
const MAX_OTHER_BYTES: usize = 16 << 10;

/// The working folder that a program has reported with OSC 7. It may be on any machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportedFolder {
    /// The name of the machine, which may be empty.
    pub host: String,
    /// Absolute, and free of control characters.
    pub path: Vec<u8>,
}

/// The length beyond which a string that starts like this is not kept.
pub(crate) fn osc_limit(start: &[u8]) -> usize {
    if start.starts_with(b"52;") { CLIPBOARD_LIMIT / 3 * 4 + 32 } else { MAX_OTHER_BYTES }
}

impl Emulator {
    /// `end` is the terminator for a reply. A string that is not whole was cut at its limit.
    pub(crate) fn osc(&mut self, string: &[u8], is_whole: bool, end: &str) {
        let (number, text) = split(string, b';');
        match number {
            b"0" | b"2" if string.len() > 1 => {
                self.title.set(&text[..text.len().min(MAX_TITLE_BYTES)]);
            }
            b"8" => self.set_link(link(split(text, b';').1).filter(|_| is_whole)),
            _ if !is_whole => {}
            b"4" => self.report_palette(text, end),
            b"7" => self.folder = folder(text),
            b"10" | b"11" | b"12" => self.report_colors(usize::from(number[1] - b'0'), text, end),
            b"52" => {
                // A request to read is `?`, which is no Base64.
                let copied = base64(split(text, b';').1);
                let copied = copied.filter(|it| (1..=CLIPBOARD_LIMIT).contains(&it.len()));
                self.copied = copied.or(self.copied.take());
            }
            b"133" => self.semantic_prompt(text),
            _ => {}
        }
    }

    fn report_palette(&mut self, text: &[u8], end: &str) {
        let mut parts = text.split(|&byte| byte == b';');
        while let Some((index, value)) = parts.next().zip(parts.next()) {
            if let (Some(index), b"?") =
                (str::from_utf8(index).ok().and_then(|it| it.parse().ok()), value)
            {
                self.report_color(Swatch::Indexed(index), end);
            }
        }
    }

    /// Each further parameter is about the next of the colours.
    fn report_colors(&mut self, first: usize, text: &[u8], end: &str) {
        let swatches = &[Swatch::Foreground, Swatch::Background, Swatch::Cursor][first..];
        for (&swatch, value) in swatches.iter().zip(text.split(|&byte| byte == b';')) {
            if value == b"?" {
                self.report_color(swatch, end);
            }
        }
    }

    fn report_color(&mut self, swatch: Swatch, end: &str) {
        let known = self.colors.clone().unwrap_or_default();
        let [red, green, blue] = known.get(swatch).map(|part| u16::from(part) * 0x101);
        self.reply(format_args!("\x1b]{swatch};rgb:{red:04x}/{green:04x}/{blue:04x}{end}"));
    }
}

fn split(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    memchr::memchr(separator, text).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

/// The address in printable ASCII, which cannot end a sequence in the outer terminal.
fn link(address: &[u8]) -> Option<Arc<str>> {
    let mut text = String::with_capacity(address.len());
    for &byte in address {
        match byte {
            b'!'..=b'~' => text.push(byte.into()),
            b' ' | 0x80.. => _ = write!(text, "%{byte:02X}"),
            _ => return None,
        }
    }
    (1..=MAX_LINK_BYTES).contains(&text.len()).then(|| text.into())
}

fn folder(address: &[u8]) -> Option<ReportedFolder> {
    let escaped = address.strip_prefix(b"file://");
    let rest = escaped.or_else(|| address.strip_prefix(b"kitty-shell-cwd://"))?;
    let (host, path) = rest.split_at(memchr::memchr(b'/', rest)?);
    let path = if escaped.is_some() { unescape(path) } else { path.to_vec() };
    let host = str::from_utf8(host).ok()?.to_owned();
    let is_clean = !path.iter().any(u8::is_ascii_control) && !host.contains(char::is_control);
    is_clean.then_some(ReportedFolder { host, path })
}

/// A percent sign that starts no escape stays, since many prompts escape nothing.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        text = rest;
        if let (b'%', [high, low, rest @ ..]) = (first, rest)
            && let Some((high, low)) = digit(high).zip(digit(low))
        {
            bytes.push((high << 4 | low) as u8);
            text = rest;
        } else {
            bytes.push(*first);
        }
    }
    bytes
}

/// Line breaks are skipped, as the `base64` command puts them in.
fn base64(text: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut bits, mut count) = (Vec::with_capacity(text.len() / 4 * 3), 0u32, 0);
    for &byte in text {
        let value = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' => break,
            b'\r' | b'\n' => continue,
            _ => return None,
        };
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    Some(bytes)
}
