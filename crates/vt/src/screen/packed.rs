//! The form of a row in the history: UTF-8 text, then a run for each stretch that has a style.
//!
//! A run is its first column (2 bytes), its end column (2) and a [`StyleId`] (4). If that id
//! points into the tables, the style itself follows, so the history never keeps an entry alive. So
//! does its link, after its length (2), which is 0 for the same link as the row's last.

use super::row::Row;
use super::{Slot, StyleId, Tables, WIDTHS, width};
use crate::{Attributes, Color, Style, Underline};

const STYLE_BYTES: usize = 14;
/// Set beside the kind of underline if a link follows the style.
const LINKED: u8 = 0x80;

#[derive(Clone, Copy)]
pub(crate) struct PackedRow<'a> {
    pub(super) text: &'a [u8],
    pub(super) runs: &'a [u8],
    pub(super) columns: u16,
    pub(crate) wrapped: bool,
    pub(crate) prompt: bool,
}

impl<'a> PackedRow<'a> {
    pub(crate) fn text(&self) -> &'a str {
        simdutf8::basic::from_utf8(self.text).unwrap_or_default()
    }

    fn unpack_text(&self, tables: &mut Tables) -> Vec<Slot> {
        let narrow = |character| Slot::narrow(character, StyleId::DEFAULT);
        if self.text.is_ascii() {
            return self.text.iter().map(|&byte| narrow(byte.into())).collect();
        }
        // Each character writes a second half, since mixed scripts would mispredict a branch.
        let mut slots = vec![Slot::BLANK; self.text.len().max(self.columns.into()) + 1];
        let (widths, mut base, mut next) = (&**WIDTHS, 0, 0);
        for character in self.text().chars() {
            let known = widths.get(character as usize).map(|&width| usize::from(width));
            match known.or_else(|| width(character)).unwrap_or(1) {
                0 => slots[base] = tables.add_mark(slots[base], character),
                width => {
                    let wide = Slot::wide(character, StyleId::DEFAULT);
                    slots[next] = if width == 2 { wide } else { narrow(character) };
                    slots[next + 1] = wide.spacer();
                    (base, next) = (next, next + width);
                }
            }
        }
        // In a single column, a wide character has no second half.
        slots.truncate(usize::from(self.columns));
        slots
    }

    pub(super) fn unpack(&self, tables: &mut Tables) -> Row {
        let mut slots = self.unpack_text(tables);
        let (mut runs, mut link) = (self.runs, None);
        while let Some((run, rest)) = runs.split_first_chunk() {
            runs = rest;
            let run = u64::from_le_bytes(*run);
            let mut id = StyleId((run >> 32) as u32);
            if let Some((style, rest)) = id.table_index().and(runs.split_first_chunk()) {
                runs = rest;
                id = match runs.split_first_chunk().filter(|_| style[12] & LINKED != 0) {
                    Some((length, rest)) => {
                        let address;
                        (address, runs) = rest.split_at(u16::from_le_bytes(*length).into());
                        if !address.is_empty() {
                            link = Some(String::from_utf8_lossy(address).into());
                        }
                        tables.add_linked_style(&unpack_style(style), link.as_ref())
                    }
                    None => tables.add_style(&unpack_style(style)),
                };
            }
            for slot in &mut slots[usize::from(run as u16)..usize::from((run >> 16) as u16)] {
                *slot = slot.with_style(id);
            }
        }
        Row { slots, wrapped: self.wrapped, prompt: self.prompt, version: 0 }
    }
}

/// Appends the packed form of `slots` to `out` and returns the length of its text.
#[inline]
pub(super) fn pack(slots: &[Slot], tables: &Tables, out: &mut Vec<u8>) -> usize {
    let start = out.len();
    let union = Slot::union(slots);
    if union.is_ascii() {
        out.extend(slots.iter().map(|slot| slot.byte()));
    } else if union.basic_code().is_some() {
        pack_basic(slots, out);
    } else {
        pack_unicode(slots, tables, out);
    }
    let text_length = out.len() - start;
    if union.style() != StyleId::DEFAULT {
        pack_runs(slots, tables, out);
    }
    text_length
}

/// Encodes without a branch, which mixed scripts would mispredict; see the `wide` benchmark.
fn pack_basic(slots: &[Slot], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 3 * slots.len() + 1, 0);
    let (room, mut length) = (&mut out[start..], 0);
    for slot in slots {
        let code = u32::from(slot.basic_code().unwrap_or_default());
        let two = 0x80c0 | code >> 6 | (code & 0x3f) << 8;
        let three = 0x8080e0 | code >> 12 | (code >> 6 & 0x3f) << 8 | (code & 0x3f) << 16;
        let more = usize::from(code >= 0x80) + usize::from(code >= 0x800);
        room[length..length + 4].copy_from_slice(&[code, two, three][more].to_le_bytes());
        length += more + usize::from(!slot.is_spacer());
    }
    out.truncate(start + length);
}

fn pack_unicode(slots: &[Slot], tables: &Tables, out: &mut Vec<u8>) {
    for &slot in slots {
        if slot.is_ascii() {
            out.push(slot.byte());
        } else if !slot.is_spacer() {
            let (character, marks) = tables.text(slot);
            // Copying four bytes and cutting back is quicker than a copy of unknown length.
            let mut bytes = [0; 4];
            let end = out.len() + character.encode_utf8(&mut bytes).len();
            out.extend_from_slice(&bytes);
            out.truncate(end);
            if !marks.is_empty() {
                out.extend_from_slice(marks.as_bytes());
            }
        }
    }
}

fn pack_runs(slots: &[Slot], tables: &Tables, out: &mut Vec<u8>) {
    let (mut start, mut last_link) = (0, None);
    for run in slots.chunk_by(|left, right| left.style() == right.style()) {
        let (id, end) = (run[0].style(), start + run.len() as u64);
        if id != StyleId::DEFAULT {
            out.extend_from_slice(&(start | end << 16 | u64::from(id.0) << 32).to_le_bytes());
            if id.table_index().is_some() {
                let link = tables.link(id);
                pack_style(&tables.style(id), link.is_some(), out);
                if let Some(link) = link {
                    let address = if last_link.replace(link) == Some(link) { "" } else { link };
                    out.extend_from_slice(&(address.len() as u16).to_le_bytes());
                    out.extend_from_slice(address.as_bytes());
                }
            }
        }
        start = end;
    }
}

fn pack_style(style: &Style, is_linked: bool, out: &mut Vec<u8>) {
    for color in [style.foreground, style.background, style.underline_color] {
        out.extend_from_slice(&match color {
            Color::Default => [0; 4],
            Color::Indexed(index) => [1, index, 0, 0],
            Color::Rgb(red, green, blue) => [2, red, green, blue],
        });
    }
    out.extend_from_slice(&[
        style.underline as u8 | if is_linked { LINKED } else { 0 },
        style.attributes.0,
    ]);
}

fn unpack_style(bytes: &[u8; STYLE_BYTES]) -> Style {
    let color = |at: usize| match bytes[at] {
        0 => Color::Default,
        1 => Color::Indexed(bytes[at + 1]),
        _ => Color::Rgb(bytes[at + 1], bytes[at + 2], bytes[at + 3]),
    };
    Style {
        foreground: color(0),
        background: color(4),
        underline_color: color(8),
        underline: Underline::from_number((bytes[12] & !LINKED).into()).unwrap_or_default(),
        attributes: Attributes(bytes[13]),
    }
}
