//! Consecutive rows of the history in one allocation, which may be compressed.

use std::borrow::Cow;

use super::packed::PackedRow;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) start: u32,
    pub(super) text_length: u32,
    pub(super) columns: u16,
    pub(super) wrapped: bool,
    pub(super) prompt: bool,
}

#[derive(Clone, Default)]
pub(super) struct Rows {
    pub(super) bytes: Vec<u8>,
    pub(super) entries: Vec<Entry>,
}

pub(super) enum Block {
    Plain(Rows),
    /// The rows' bytes, and then their entries, a byte of each at a time so that the zeros lie together.
    Compressed {
        lz4: Box<[u8]>,
        length: usize,
        count: usize,
    },
}

const ENTRY_BYTES: usize = 12;

impl Rows {
    #[inline]
    pub(super) fn bytes_of(&self, index: usize) -> &[u8] {
        let end = self.entries.get(index + 1).map_or(self.bytes.len(), |next| next.start as usize);
        &self.bytes[self.entries[index].start as usize..end]
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> PackedRow<'_> {
        let Entry { text_length, columns, wrapped, prompt, .. } = self.entries[index];
        let (text, runs) = self.bytes_of(index).split_at(text_length as usize);
        PackedRow { text, runs, columns, wrapped, prompt }
    }
}

impl Block {
    pub(super) fn rows(&self) -> Cow<'_, Rows> {
        match self {
            Self::Plain(rows) => Cow::Borrowed(rows),
            Self::Compressed { lz4, length, count } => Cow::Owned(expand(lz4, *length, *count)),
        }
    }

    #[inline]
    pub(super) fn rows_mut(&mut self) -> &mut Rows {
        if let Self::Compressed { lz4, length, count } = self {
            *self = Self::Plain(expand(lz4, *length, *count));
        }
        let Self::Plain(rows) = self else { unreachable!("it was just expanded") };
        rows
    }

    pub(super) fn compress(&mut self) {
        let Self::Plain(rows) = self else { return };
        let (length, count) = (rows.bytes.len(), rows.entries.len());
        let mut bytes = [&rows.bytes[..], &vec![0; count * ENTRY_BYTES]].concat();
        for index in 0..count {
            let row = rows.get(index);
            let fields = row.text.len() as u128
                | (row.runs.len() as u128) << 32
                | u128::from(row.columns) << 64
                | u128::from(row.wrapped) << 80
                | u128::from(row.prompt) << 88;
            let places = bytes[length + index..].iter_mut().step_by(count);
            places.zip(fields.to_le_bytes()).for_each(|(place, byte)| *place = byte);
        }
        // Copied, since shrinking in place would leave a hole after each block.
        let lz4 = lz4_flex::block::compress(&bytes).as_slice().into();
        *self = Self::Compressed { lz4, length, count };
    }
}

#[cold]
fn expand(lz4: &[u8], length: usize, count: usize) -> Rows {
    let mut bytes = lz4_flex::block::decompress(lz4, length + count * ENTRY_BYTES)
        .expect("`compress` has made it");
    let mut end = 0;
    let entries = Vec::from_iter((0..count).map(|index| {
        let places = bytes[length + index..].iter().step_by(count);
        let fields = places.rfold(0, |fields, &byte| fields << 8 | u128::from(byte));
        let (start, text_length) = (end, fields as u32);
        end += text_length + (fields >> 32) as u32;
        let (wrapped, prompt) = (fields >> 80 & 1 == 1, fields >> 88 & 1 == 1);
        Entry { start, text_length, columns: (fields >> 64) as u16, wrapped, prompt }
    }));
    bytes.truncate(length);
    Rows { bytes, entries }
}
