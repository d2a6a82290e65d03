//! The rows that have scrolled off the primary screen.

use std::collections::VecDeque;

use super::Tables;
use super::packed::{PackedRow, pack};
use super::row::Row;

/// Rows share an allocation in blocks of this many, and a division finds any row.
const BLOCK_ROWS: usize = 128;
/// The byte limit for each row of the row limit. Plain text needs a fraction of it.
const BYTES_PER_ROW: usize = 512;
const MIN_BYTES: usize = 64 << 10;
const MAX_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    text_length: u32,
    columns: u16,
    wrapped: bool,
    prompt: bool,
}

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Block {
    #[inline]
    fn bytes_of(&self, index: usize) -> &[u8] {
        let end = self.entries.get(index + 1).map_or(self.bytes.len(), |next| next.start as usize);
        &self.bytes[self.entries[index].start as usize..end]
    }
}

#[derive(Default)]
pub(crate) struct History {
    /// All but the last are full.
    blocks: VecDeque<Block>,
    /// How many rows of the first block have been dropped.
    dropped: usize,
    len: usize,
    bytes: usize,
    max_rows: usize,
    max_bytes: usize,
}

impl History {
    pub(crate) fn new(max_rows: usize) -> History {
        let max_bytes = match max_rows {
            0 => 0,
            _ => max_rows.saturating_mul(BYTES_PER_ROW).clamp(MIN_BYTES, MAX_BYTES),
        };
        History { max_rows, max_bytes, ..History::default() }
    }

    /// Empties the history and returns what it held.
    pub(crate) fn take(&mut self) -> History {
        std::mem::replace(self, History::new(self.max_rows))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, index: usize) -> Option<PackedRow<'_>> {
        let index = (index < self.len).then(|| index + self.dropped)?;
        let block = &self.blocks[index / BLOCK_ROWS];
        let Entry { text_length, columns, wrapped, prompt, .. } = block.entries[index % BLOCK_ROWS];
        let (text, runs) = block.bytes_of(index % BLOCK_ROWS).split_at(text_length as usize);
        Some(PackedRow { text, runs, columns, wrapped, prompt })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = PackedRow<'_>> {
        (0..self.len).filter_map(|index| self.get(index))
    }

    /// Adds a row that has scrolled off.
    #[inline]
    pub(crate) fn push(&mut self, row: &Row, tables: &Tables) {
        if self.max_rows == 0 {
            return;
        }
        self.push_reflowed(row, tables);
        // Two go for one that comes, which works off any excess left by a reflow.
        for _ in 0..self.len.saturating_sub(self.max_rows).min(2) {
            self.drop_oldest();
        }
    }

    /// Adds a row under the byte limit alone, so that a moment at a narrow width loses no text.
    #[inline]
    pub(super) fn push_reflowed(&mut self, row: &Row, tables: &Tables) {
        let slots = row.content();
        self.append(slots.len() as u16, (row.wrapped, row.prompt), |bytes| {
            pack(slots, tables, bytes)
        });
    }

    /// As [`History::push_reflowed`], for a row that needs no change.
    pub(super) fn push_packed(&mut self, row: PackedRow<'_>) {
        self.append(row.columns, (row.wrapped, row.prompt), |bytes| {
            bytes.extend_from_slice(row.text);
            bytes.extend_from_slice(row.runs);
            row.text.len()
        });
    }

    /// Takes back the newest row.
    pub(super) fn pop(&mut self, tables: &mut Tables) -> Option<Row> {
        let row = self.get(self.len.checked_sub(1)?)?.unpack(tables);
        let block = self.blocks.back_mut()?;
        let start = block.entries.pop()?.start as usize;
        self.bytes -= block.bytes.len() - start + size_of::<Entry>();
        self.len -= 1;
        block.bytes.truncate(start);
        if block.entries.is_empty() {
            self.blocks.pop_back();
        }
        Some(row)
    }

    /// Ends the newest row's line, because the row that continued it has gone.
    pub(crate) fn end_line(&mut self) {
        if let Some(entry) = self.blocks.back_mut().and_then(|block| block.entries.last_mut()) {
            entry.wrapped = false;
        }
    }

    #[inline]
    fn append(
        &mut self,
        columns: u16,
        (wrapped, prompt): (bool, bool),
        write: impl FnOnce(&mut Vec<u8>) -> usize,
    ) {
        if (self.dropped + self.len) == self.blocks.len() * BLOCK_ROWS {
            self.open_block();
        }
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        let start = block.bytes.len();
        let text_length = write(&mut block.bytes) as u32;
        block.entries.push(Entry { start: start as u32, text_length, columns, wrapped, prompt });
        self.bytes += block.bytes.len() - start + size_of::<Entry>();
        self.len += 1;
        while self.bytes > self.max_bytes {
            self.drop_oldest();
        }
    }

    /// The full block is copied out at its exact size, and its roomy buffers serve the next.
    fn open_block(&mut self) {
        let mut next = Block::default();
        if let Some(full) = self.blocks.back_mut() {
            let exact = Block { bytes: full.bytes.clone(), entries: full.entries.clone() };
            next = std::mem::replace(full, exact);
            next.bytes.shrink_to(4 * next.bytes.len());
            next.bytes.clear();
            next.entries.clear();
        }
        self.blocks.push_back(next);
    }

    #[inline]
    fn drop_oldest(&mut self) {
        self.bytes -= self.blocks[0].bytes_of(self.dropped).len() + size_of::<Entry>();
        self.len -= 1;
        self.dropped += 1;
        if self.dropped == BLOCK_ROWS {
            self.blocks.pop_front();
            self.dropped = 0;
        }
    }
}
