//! Input on its way to a session.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use sessmux_inventory::Pacing;
use sessmux_vt::{PASTE_END, PASTE_START};
use tokio::sync::oneshot;

use super::lines::{is_break, key_length, line_lengths};

/// The most input that may wait for one session. More is refused, never dropped in silence.
pub const INPUT_LIMIT: usize = 64 << 20;
/// Small pieces that are already waiting go out as one write of up to this size.
const BATCH: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Queue {
    pieces: VecDeque<Piece>,
    bytes: usize,
    /// How many of the pieces are paced.
    paced: usize,
    waiting_since: Option<Instant>,
    /// No paced piece goes out before this.
    pause_ends: Option<Instant>,
    /// The first piece is what remains of a bracketed paste.
    mid_paste: bool,
    /// Counts clearings, so that a write that was under way consumes nothing newer.
    epoch: u64,
    /// The length of a dropped piece that such a write may finish after all, and who is to know.
    orphan: Option<(usize, oneshot::Sender<()>)>,
}

struct Piece {
    bytes: Bytes,
    paced: Option<Box<Paced>>,
}

struct Paced {
    pacing: Pacing,
    written: Option<oneshot::Sender<()>>,
}

impl Piece {
    /// How much goes out before the next pause, and how long that is.
    fn stretch(&self) -> (usize, Duration) {
        let pacing = self.paced.as_ref().map(|paced| paced.pacing).filter(Pacing::has_delay);
        let Some(pacing) = pacing else { return (self.bytes.len(), Duration::ZERO) };
        let length = match pacing.char_delay {
            Duration::ZERO => line_lengths(&self.bytes[..self.bytes.len().min(BATCH)]).1,
            _ => key_length(&self.bytes),
        };
        match is_break(&self.bytes[length - 1]) {
            true => (length, pacing.line_delay.max(pacing.char_delay)),
            false => (length, pacing.char_delay),
        }
    }
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.bytes
    }

    /// How long ago it was last empty, or let a paced piece move on.
    pub(super) fn age(&self) -> Duration {
        self.waiting_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub(super) fn is_paced(&self) -> bool {
        self.paced > 0
    }

    pub(super) fn push(&mut self, bytes: Bytes) {
        self.add(Piece { bytes, paced: None });
    }

    /// `written` hears of it when all is out, and is dropped if the piece is.
    pub(super) fn push_paced(
        &mut self,
        bytes: Bytes,
        pacing: Pacing,
        written: Option<oneshot::Sender<()>>,
    ) {
        let is_paced = pacing.has_delay() || written.is_some();
        self.add(Piece { bytes, paced: is_paced.then(|| Paced { pacing, written }.into()) });
    }

    fn add(&mut self, piece: Piece) {
        if !piece.bytes.is_empty() {
            self.waiting_since.get_or_insert_with(Instant::now);
            self.bytes += piece.bytes.len();
            self.paced += usize::from(piece.paced.is_some());
            self.pieces.push_back(piece);
        }
    }

    /// When the first piece may go, if it has to wait.
    pub(super) fn pause_ends(&self) -> Option<Instant> {
        self.pause_ends.filter(|_| self.pieces.front().is_some_and(|it| it.paced.is_some()))
    }

    /// What to write next, and the ticket for `consume`.
    pub(super) fn peek(&mut self) -> Option<(Bytes, u64)> {
        self.orphan = None;
        if self.pause_ends().is_some_and(|end| Instant::now() < end) {
            return None;
        }
        let mut total = 0;
        let small = self.pieces.iter().take_while(|piece| {
            total += piece.bytes.len();
            total <= BATCH && piece.paced.is_none()
        });
        if let count @ 2.. = small.count()
            && !self.mid_paste
        {
            let batch: BytesMut = self.pieces.drain(..count).flat_map(|it| it.bytes).collect();
            self.pieces.push_front(Piece { bytes: batch.freeze(), paced: None });
        }
        let first = self.pieces.front()?;
        Some((first.bytes.slice(..first.stretch().0), self.epoch))
    }

    pub(super) fn consume(&mut self, count: usize, epoch: u64) {
        if epoch != self.epoch {
            let orphan = self.orphan.take().filter(|(length, _)| *length == count);
            return orphan.into_iter().for_each(|(_, written)| _ = written.send(()));
        }
        let Some(first) = self.pieces.front_mut() else { return };
        if first.paced.is_some() {
            let (length, pause) = first.stretch();
            let next = Instant::now() + if count == length { pause } else { Duration::ZERO };
            (self.pause_ends, self.waiting_since) = (Some(next), Some(next));
        }
        self.mid_paste |= first.bytes.starts_with(PASTE_START);
        first.bytes.advance(count);
        self.bytes -= count;
        if first.bytes.is_empty() {
            if let Some(paced) = self.pieces.pop_front().and_then(|piece| piece.paced) {
                self.paced -= 1;
                paced.written.into_iter().for_each(|written| _ = written.send(()));
            }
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
        let first = self.pieces.pop_front();
        let orphan = first.and_then(|it| Some((it.bytes.len(), it.paced?.written?)));
        let orphan = self.orphan.take().or(orphan);
        let dropped = self.clear();
        self.orphan = orphan;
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

    #[test]
    fn a_paced_line_pauses_what_follows_and_counts_if_its_write_beat_the_cancel() {
        let (mut queue, mut pacing) = (Queue::default(), Pacing::default());
        pacing.line_delay = Duration::from_secs(10);
        queue.push_paced("a\r\nb\r".into(), pacing, None);
        queue.push("key".into());
        let (line, epoch) = queue.peek().unwrap();
        assert_eq!(line, "a\r\n");
        queue.consume(3, epoch);
        assert_eq!(queue.peek(), None);

        queue.cancel();
        let (written, mut receipt) = oneshot::channel();
        queue.push_paced("c\r".into(), pacing, Some(written));
        let (_, epoch) = queue.peek().unwrap();
        queue.cancel();
        queue.consume(2, epoch);
        assert_eq!(receipt.try_recv(), Ok(()));
    }
}
