//! The rows that have scrolled off the primary screen.

use std::collections::VecDeque;

use super::Tables;
use super::block::{Block, Entry, Rows};
use super::packed::{PackedRow, pack};
use super::row::Row;

/// Rows share an allocation in blocks of this many, and a division finds any row.
const BLOCK_ROWS: usize = 128;
/// The byte limit for each row of the row limit. Plain text needs a fraction of it.
const BYTES_PER_ROW: usize = 512;
const MIN_BYTES: usize = 64 << 10;
const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct History {
    /// All but the last are full.
    blocks: VecDeque<Block>,
    /// How many rows of the first block have been dropped.
    dropped: usize,
    /// How many blocks before the last have yet to be compressed.
    loose: usize,
    /// How many of those have filled since `age`.
    young: usize,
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

    /// For many rows, `visit` is quicker.
    pub(crate) fn read<T>(&self, index: usize, read: impl FnOnce(PackedRow) -> T) -> Option<T> {
        let index = (index < self.len).then(|| index + self.dropped)?;
        Some(read(self.blocks[index / BLOCK_ROWS].rows().get(index % BLOCK_ROWS)))
    }

    /// Goes through the newest `count` rows, from the oldest of them.
    pub(crate) fn visit(&self, count: usize, mut visit: impl FnMut(PackedRow)) {
        let first = self.dropped + self.len.saturating_sub(count);
        let mut skipped = first % BLOCK_ROWS;
        for rows in self.blocks.iter().skip(first / BLOCK_ROWS).map(Block::rows) {
            (std::mem::take(&mut skipped)..rows.entries.len()).for_each(|at| visit(rows.get(at)));
        }
    }

    /// Goes through all rows, and frees each block when it is done, for the visitor's use.
    pub(super) fn consume(self, mut visit: impl FnMut(PackedRow)) {
        let mut skipped = self.dropped;
        for block in self.blocks {
            let rows = block.rows();
            (std::mem::take(&mut skipped)..rows.entries.len()).for_each(|at| visit(rows.get(at)));
        }
    }

    /// How many of the newest rows, `most` at most, pass `test`. It is given whether each wraps.
    pub(crate) fn count_back(&self, most: usize, mut test: impl FnMut(bool) -> bool) -> usize {
        let wraps =
            |block: &Block| Vec::from_iter(block.rows().entries.iter().rev().map(|it| it.wrapped));
        let flags = self.blocks.iter().rev().flat_map(wraps).take(most.min(self.len));
        flags.take_while(|&wrapped| test(wrapped)).count()
    }

    pub(crate) fn has_loose_blocks(&self) -> bool {
        self.loose > 0
    }

    /// Lets `compress_one` have the blocks that are full by now.
    pub(crate) fn age(&mut self) {
        self.young = 0;
    }

    /// Says whether there was one.
    pub(crate) fn compress_one(&mut self) -> bool {
        if self.loose <= self.young {
            return false;
        }
        // The oldest block is left, as each new row takes one from it.
        if let index @ 1.. = self.blocks.len() - 1 - self.loose {
            self.blocks[index].compress();
        }
        self.loose -= 1;
        true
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
        let row = self.read(self.len.checked_sub(1)?, |row| row.unpack(tables))?;
        let block = self.blocks.back_mut()?.rows_mut();
        let start = block.entries.pop()?.start as usize;
        self.bytes -= block.bytes.len() - start + size_of::<Entry>();
        self.len -= 1;
        block.bytes.truncate(start);
        if block.entries.is_empty() {
            self.blocks.pop_back();
            (self.loose, self.young) = (self.loose.saturating_sub(1), self.young.saturating_sub(1));
        }
        Some(row)
    }

    /// Ends the newest row's line, because the row that continued it has gone.
    pub(crate) fn end_line(&mut self) {
        if let Some(entry) =
            self.blocks.back_mut().and_then(|block| block.rows_mut().entries.last_mut())
        {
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
        let block = self.blocks[last].rows_mut();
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
        let mut next = Rows::default();
        if let Some(full) = self.blocks.back_mut().map(Block::rows_mut) {
            next = std::mem::replace(full, full.clone());
            next.bytes.shrink_to(4 * next.bytes.len());
            next.bytes.clear();
            next.entries.clear();
            (self.loose, self.young) = (self.loose + 1, self.young + 1);
        }
        self.blocks.push_back(Block::Plain(next));
    }

    #[inline]
    fn drop_oldest(&mut self) {
        self.bytes -= self.blocks[0].rows_mut().bytes_of(self.dropped).len() + size_of::<Entry>();
        self.len -= 1;
        self.dropped += 1;
        if self.dropped == BLOCK_ROWS {
            self.blocks.pop_front();
            self.dropped = 0;
            self.loose = self.loose.min(self.blocks.len().saturating_sub(1));
            self.young = self.young.min(self.loose);
        }
    }
}
