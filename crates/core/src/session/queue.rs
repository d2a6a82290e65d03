//! Input on its way to a session.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use sessmux_vt::{PASTE_END, PASTE_START};

/// The most input that may wait for one session. More is refused, never dropped in silence.
pub const INPUT_LIMIT: usize = 64 << 20;
/// Small pieces that are already waiting go out as one write of up to this size.
const BATCH: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Queue {
    pieces: VecDeque<Bytes>,
    bytes: usize,
    waiting_since: Option<Instant>,
    /// The first piece is what remains of a bracketed paste.
    mid_paste: bool,
    /// Counts clearings, so that a write that was under way consumes nothing newer.
    epoch: u64,
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.bytes
    }

    /// How long ago it was last empty.
    pub(super) fn age(&self) -> Duration {
        self.waiting_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub(super) fn push(&mut self, piece: Bytes) {
        if !piece.is_empty() {
            self.waiting_since.get_or_insert_with(Instant::now);
            self.bytes += piece.len();
            self.pieces.push_back(piece);
        }
    }

    /// What to write next, and the ticket for `consume`.
    pub(super) fn peek(&mut self) -> Option<(Bytes, u64)> {
        let mut total = 0;
        let small = self.pieces.iter().take_while(|piece| {
            total += piece.len();
            total <= BATCH
        });
        if let count @ 2.. = small.count()
            && !self.mid_paste
        {
            let batch: BytesMut = self.pieces.drain(..count).flatten().collect();
            self.pieces.push_front(batch.freeze());
        }
        Some((self.pieces.front()?.clone(), self.epoch))
    }

    pub(super) fn consume(&mut self, count: usize, epoch: u64) {
        let Some(first) = self.pieces.front_mut().filter(|_| epoch == self.epoch) else { return };
        self.mid_paste |= first.starts_with(PASTE_START);
        first.advance(count);
        self.bytes -= count;
        if first.is_empty() {
            self.pieces.pop_front();
            self.mid_paste = false;
        }
        if self.pieces.is_empty() {
            self.waiting_since = None;
        }
    }

    /// Drops everything, and returns how many bytes that was.
    pub(super) fn clear(&mut self) -> usize {
        std::mem::replace(self, Self { epoch: self.epoch + 1, ..Self::default() }).bytes
    }

    /// Clears, but ends a paste that has begun, or the program would take later keys for text.
    pub(super) fn cancel(&mut self) -> usize {
        let mid_paste = self.mid_paste;
        let dropped = self.clear();
        if mid_paste {
            self.push(Bytes::from_static(PASTE_END));
        }
        dropped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_keys_go_out_together_and_in_order() {
        let mut queue = Queue::default();
        ["a", "bc", "d"].into_iter().for_each(|piece| queue.push(piece.into()));
        let (batch, epoch) = queue.peek().unwrap();
        assert_eq!(batch, "abcd");
        queue.consume(3, epoch);
        assert_eq!(queue.peek().unwrap().0, "d");
    }

    #[test]
    fn a_cancelled_paste_is_closed_and_a_late_write_takes_nothing() {
        let mut queue = Queue::default();
        queue.push([PASTE_START, b"text", PASTE_END].concat().into());
        let (_, epoch) = queue.peek().unwrap();
        queue.consume(PASTE_START.len() + 1, epoch);
        queue.cancel();
        queue.consume(2, epoch);
        assert_eq!(queue.peek().unwrap().0, PASTE_END);
    }
}
