//! What does not fit in a slot: true-colour styles, links and combining marks.
//!
//! Entries are only appended, with no search for an equal one. When enough have gathered, the
//! emulator moves those still on a screen to fresh tables, so the screen's area bounds the size.

use std::ops::Range;
use std::sync::Arc;

use super::{Slot, StyleId};
use crate::Style;

/// Marks beyond this many bytes in one cell are dropped. A subdivision flag needs 24.
const MAX_MARK_BYTES: usize = 32;
const NO_LINK: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Tables {
    /// Each with the index of its link, or `NO_LINK`.
    styles: Vec<(Style, u32)>,
    links: Vec<Arc<str>>,
    link_bytes: usize,
    clusters: Vec<(char, Range<u32>)>,
    marks: String,
}

impl Tables {
    pub(crate) fn len(&self) -> usize {
        self.styles.len() + self.clusters.len()
    }

    pub(super) fn clear(&mut self) {
        self.styles.clear();
        self.links.clear();
        self.link_bytes = 0;
        self.clusters.clear();
        self.marks.clear();
    }

    pub(crate) fn link_bytes(&self) -> usize {
        self.link_bytes
    }

    #[inline]
    pub(crate) fn add_style(&mut self, style: &Style) -> StyleId {
        StyleId::inline(style).unwrap_or_else(|| self.add_entry((*style, NO_LINK)))
    }

    #[inline]
    pub(crate) fn add_linked_style(&mut self, style: &Style, link: Option<&Arc<str>>) -> StyleId {
        let Some(link) = link else { return self.add_style(style) };
        let index = self.add_link(link);
        self.add_entry((*style, index))
    }

    #[inline]
    pub(crate) fn link(&self, id: StyleId) -> Option<&Arc<str>> {
        self.links.get(self.styles[id.table_index()?].1 as usize)
    }

    #[inline]
    pub(crate) fn style(&self, id: StyleId) -> Style {
        match id.table_index() {
            Some(index) => self.styles[index].0,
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
            *slot = slot
                .with_style(self.add_linked_style(&old.styles[index].0, old.link(slot.style())));
        }
        if slot.cluster().is_some() {
            let (character, marks) = old.text(*slot);
            let start = self.marks.len();
            self.marks.push_str(marks);
            *slot = self.add_cluster(*slot, character, start);
        }
    }

    #[inline]
    fn add_entry(&mut self, entry: (Style, u32)) -> StyleId {
        if self.styles.last() != Some(&entry) {
            self.styles.push(entry);
        }
        StyleId::in_table(self.styles.len() - 1)
    }

    #[cold]
    fn add_link(&mut self, link: &Arc<str>) -> u32 {
        if self.links.last() != Some(link) {
            self.links.push(link.clone());
            self.link_bytes += link.len();
        }
        self.links.len() as u32 - 1
    }

    fn add_cluster(&mut self, slot: Slot, character: char, start: usize) -> Slot {
        self.clusters.push((character, start as u32..self.marks.len() as u32));
        slot.with_cluster(self.clusters.len() - 1)
    }
}
