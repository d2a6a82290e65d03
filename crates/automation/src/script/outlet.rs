//! The one way out of a script: all that it prints is masked here.

use std::collections::VecDeque;

use bytes::Bytes;
use parking_lot::Mutex;
use sessmux_secrets::{Mask, Masker};
use sessmux_transport::Stream;
use tokio::sync::Notify;

use super::Verdict;

/// With this much unread, a writer waits.
const BACKLOG: usize = 1 << 20;

pub(super) struct Outlet {
    unread: Mutex<Unread>,
    mask: Mask,
    filled: Notify,
    emptied: Notify,
}

struct Unread {
    pieces: VecDeque<(Stream, Vec<u8>)>,
    size: usize,
    maskers: [Masker; 2],
    verdict: Option<Verdict>,
}

impl Outlet {
    pub(super) fn new(mask: Mask) -> Self {
        let maskers = [mask.stream(), mask.stream()];
        let unread = Unread { pieces: VecDeque::new(), size: 0, maskers, verdict: None };
        Self { unread: unread.into(), mask, filled: Notify::new(), emptied: Notify::new() }
    }

    /// Returns whether the writer is to wait until it has been [`emptied`](Self::emptied).
    pub(super) fn write(&self, stream: Stream, bytes: &[u8]) -> bool {
        let mut unread = self.unread.lock();
        if unread.verdict.is_some() {
            return false;
        }
        let masked = unread.maskers[usize::from(stream == Stream::Stderr)].push(bytes);
        unread.add(stream, masked);
        self.filled.notify_one();
        unread.size >= BACKLOG
    }

    /// For a writer that cannot wait. Far behind a stalled reader, its lines are dropped.
    pub(super) fn remark(&self, line: &str) {
        if self.unread.lock().size < 64 * BACKLOG {
            self.write(Stream::Stderr, format!("{line}\n").as_bytes());
        }
    }

    pub(super) async fn emptied(&self) {
        let emptied = self.emptied.notified();
        if self.unread.lock().size > 0 {
            emptied.await;
        }
    }

    /// Only the first verdict counts.
    pub(super) fn finish(&self, mut verdict: Verdict) {
        if let Err(failure) = &mut verdict {
            failure.message = self.mask.text(&failure.message);
        }
        let mut unread = self.unread.lock();
        for (index, stream) in [Stream::Stdout, Stream::Stderr].into_iter().enumerate() {
            let held = unread.maskers[index].finish();
            unread.add(stream, held);
        }
        unread.verdict.get_or_insert(verdict);
        self.filled.notify_one();
        self.emptied.notify_waiters();
    }

    /// Cancel-safe.
    pub(super) async fn read(&self) -> Result<(Stream, Bytes), Verdict> {
        loop {
            if let Some(next) = self.try_read() {
                return next;
            }
            self.filled.notified().await;
        }
    }

    fn try_read(&self) -> Option<Result<(Stream, Bytes), Verdict>> {
        let mut unread = self.unread.lock();
        let Some((stream, bytes)) = unread.pieces.pop_front() else {
            return unread.verdict.clone().map(Err);
        };
        unread.size -= bytes.len();
        if unread.size == 0 {
            self.emptied.notify_waiters();
        }
        Some(Ok((stream, bytes.into())))
    }
}

impl Unread {
    fn add(&mut self, stream: Stream, bytes: Vec<u8>) {
        self.size += bytes.len();
        match self.pieces.back_mut() {
            _ if bytes.is_empty() => {}
            Some((last, waiting)) if *last == stream => waiting.extend(bytes),
            _ => self.pieces.push_back((stream, bytes)),
        }
    }
}
