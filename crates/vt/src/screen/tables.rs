//! What does not fit in a slot: true-colour styles and combining marks.
//!
//! Entries are only appended, with no search for an equal one. When enough have gathered, the
//! emulator moves those still on a screen to fresh tables, so the screen's area bounds the size.

use std::ops::Range;

use super::{Slot, StyleId};
use crate::Style;

/// Marks beyond this many bytes in one cell are dropped. A subdivision flag needs 24.
const MAX_MARK_BYTES: usize = 32;

#[derive(Default)]
pub(crate) struct Tables {
    styles: Vec<Style>,
    clusters: Vec<(char, Range<u32>)>,
    marks: String,
}

impl Tables {
    pub(crate) fn len(&self) -> usize {
        self.styles.len() + self.clusters.len()
    }

    #[inline]
    pub(crate) fn add_style(&mut self, style: &Style) -> StyleId {
        StyleId::inline(style).unwrap_or_else(|| {
            if self.styles.last() != Some(style) {
                self.styles.push(*style);
            }
            StyleId::in_table(self.styles.len() - 1)
        })
    }

    #[inline]
    pub(crate) fn style(&self, id: StyleId) -> Style {
        match id.table_index() {
            Some(index) => self.styles[index],
            None => id.inline_style(),
        }
    }

    /// The character in `slot` and its marks.
    #[inline]
    pub(crate) fn text(&self, slot: Slot) -> (char, &str) {
        match slot.cluster() {
            Some(index) => {
                let (character, marks) = &self.clusters[index];
                (*character, &self.marks[marks.start as usize..marks.end as usize])
            }
            None => (slot.character(), ""),
        }
    }

    /// `slot` with one more mark.
    pub(crate) fn add_mark(&mut self, slot: Slot, mark: char) -> Slot {
        let (character, marks) = match slot.cluster() {
            Some(index) => self.clusters[index].clone(),
            None => (slot.character(), 0..0),
        };
        if marks.len() + mark.len_utf8() > MAX_MARK_BYTES {
            return slot;
        }
        let start = self.marks.len();
        self.marks.extend_from_within(marks.start as usize..marks.end as usize);
        self.marks.push(mark);
        self.add_cluster(slot, character, start)
    }

    /// Copies what `slot` needs from `old` into these tables.
    pub(crate) fn adopt(&mut self, old: &Tables, slot: &mut Slot) {
        if let Some(index) = slot.style().table_index() {
            *slot = slot.with_style(self.add_style(&old.styles[index]));
        }
        if slot.cluster().is_some() {
            let (character, marks) = old.text(*slot);
            let start = self.marks.len();
            self.marks.push_str(marks);
            *slot = self.add_cluster(*slot, character, start);
        }
    }

    fn add_cluster(&mut self, slot: Slot, character: char, start: usize) -> Slot {
        self.clusters.push((character, start as u32..self.marks.len() as u32));
        slot.with_cluster(self.clusters.len() - 1)
    }
}
