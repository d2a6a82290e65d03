//! Glyphs whose width terminals disagree on, and that have to be written in one piece.

use unicode_width::UnicodeWidthChar;

use super::glyph::Glyph;

const JOINER: char = '\u{200d}';
/// Asks for the emoji form of a narrow character, which some terminals draw two columns wide.
const EMOJI_FORM: char = '\u{fe0f}';

/// An emoji sequence, or any single glyph without a sure width.
#[derive(PartialEq)]
pub(super) struct Cluster {
    pub(super) text: String,
    /// The columns that are its own.
    pub(super) width: usize,
    /// The most columns that a terminal may take for it.
    pub(super) reach: usize,
}

impl Cluster {
    /// The cluster at the start of `row`.
    pub(super) fn of(row: &[Glyph]) -> Self {
        let (mut text, mut width) = (String::new(), 0);
        let is_flag = |character| matches!(character, '\u{1f1e6}'..='\u{1f1ff}');
        while let Some(glyph) = row.get(width) {
            let joins = match glyph.character {
                _ if width == 0 => true,
                // A skin tone.
                '\u{1f3fb}'..='\u{1f3ff}' => true,
                second if is_flag(second) => width == 1 && text.ends_with(is_flag),
                _ => {
                    text.ends_with(JOINER) && !glyph.character.is_ascii() && !glyph.has_sure_width()
                }
            };
            if !joins || (glyph.style, glyph.link()) != (row[0].style, row[0].link()) {
                break;
            }
            text.push(glyph.character);
            text.push_str(glyph.marks());
            width += usize::from(glyph.width.max(1));
        }
        // It would join whatever is written next, which may be a border.
        text.truncate(text.trim_end_matches(JOINER).len());
        if width == 1 && text.contains(EMOJI_FORM) {
            // Writing its neighbour would erase the wide form, so it takes a blank or stays narrow.
            match row.get(1) {
                Some(next) if next.character == ' ' && next.marks().is_empty() => width = 2,
                _ => text.retain(|character| character != EMOJI_FORM),
            }
        }
        let spacing = text.chars().filter(|character| character.width() != Some(0)).count();
        Self { text, width: width.min(row.len()), reach: (2 * spacing).max(width) }
    }
}
