//! A lossless fan-out of one session's output.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// How far a subscriber may lag before it slows the session.
const BACKLOG: usize = 4 << 20;
/// What a waiting read costs besides its bytes.
const OVERHEAD: usize = 64;
/// How long a full subscriber may hold the session up before it is cut off.
const PATIENCE: Duration = Duration::from_secs(10);

/// The sending side. With no subscriber, publishing copies nothing.
#[derive(Debug, Default)]
pub struct Output {
    audience: Mutex<Audience>,
    /// Nobody watches, so a full subscriber holds the session up as a full pipe would.
    is_patient: bool,
}

#[derive(Debug, Default)]
struct Audience {
    inboxes: Vec<Weak<Inbox>>,
    is_closed: bool,
}

#[derive(Default)]
struct Inbox {
    unread: Mutex<Unread>,
    filled: Notify,
    drained: Notify,
}

#[derive(Default)]
struct Unread {
    chunks: VecDeque<Bytes>,
    cost: usize,
    end: Option<OutputError>,
}

/// Gets every byte published since it was made, in order, or an error.
pub struct Subscription(Arc<Inbox>);

/// Why a subscription has no more bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// The session is over, and every byte was delivered.
    #[error("the session is closed")]
    Closed,
    /// The subscriber stopped reading, and the session went on without it.
    #[error("output was lost, because {} MiB of it went unread for {} seconds", BACKLOG >> 20, PATIENCE.as_secs())]
    Stalled,
}

impl Output {
    pub(crate) fn patient() -> Self {
        Self { is_patient: true, ..Self::default() }
    }

    /// Subscribes to all that is published from now on.
    pub fn subscribe(&self) -> Subscription {
        let (inbox, mut audience) = (Arc::<Inbox>::default(), self.audience.lock());
        match audience.is_closed {
            true => inbox.end(OutputError::Closed),
            false => audience.inboxes.push(Arc::downgrade(&inbox)),
        }
        Subscription(inbox)
    }

    /// Hands `bytes` to every subscriber, and waits for those that are full. One task publishes.
    pub async fn publish(&self, bytes: &[u8]) {
        let (mut chunk, mut full) = (None, Vec::new());
        self.audience.lock().inboxes.retain(|inbox| {
            let Some(inbox) = inbox.upgrade() else { return false };
            let is_open = inbox.put(chunk.get_or_insert_with(|| Bytes::copy_from_slice(bytes)));
            full.extend(inbox.is_full().then_some(inbox));
            is_open
        });
        let mut due = None;
        for inbox in full {
            let due = *due.get_or_insert_with(|| Instant::now() + PATIENCE);
            while inbox.is_full() {
                tokio::select! {
                    () = inbox.drained.notified() => {}
                    () = tokio::time::sleep_until(due), if !self.is_patient => inbox.end(OutputError::Stalled),
                }
            }
        }
    }

    /// Ends every subscription, once it has been read to its end.
    pub fn close(&self) {
        let mut audience = self.audience.lock();
        audience.is_closed = true;
        audience
            .inboxes
            .drain(..)
            .filter_map(|inbox| inbox.upgrade())
            .for_each(|inbox| inbox.end(OutputError::Closed));
    }
}

impl Inbox {
    fn put(&self, chunk: &Bytes) -> bool {
        let mut unread = self.unread.lock();
        if unread.end.is_none() {
            unread.cost += chunk.len() + OVERHEAD;
            unread.chunks.push_back(chunk.clone());
            self.filled.notify_one();
        }
        unread.end.is_none()
    }

    fn is_full(&self) -> bool {
        let unread = self.unread.lock();
        unread.cost >= BACKLOG && unread.end.is_none()
    }

    fn end(&self, why: OutputError) {
        self.unread.lock().end.get_or_insert(why);
        self.filled.notify_one();
        self.drained.notify_one();
    }
}

impl Subscription {
    /// The next bytes. Cancel-safe.
    pub async fn next(&mut self) -> Result<Bytes, OutputError> {
        loop {
            if let Some(next) = self.try_next() {
                return next;
            }
            self.0.filled.notified().await;
        }
    }

    /// The same, or `None` if that would have to wait.
    pub fn try_next(&mut self) -> Option<Result<Bytes, OutputError>> {
        let mut unread = self.0.unread.lock();
        let Some(chunk) = unread.chunks.pop_front() else { return unread.end.map(Err) };
        if unread.cost >= BACKLOG {
            self.0.drained.notify_one();
        }
        unread.cost -= chunk.len() + OVERHEAD;
        Some(Ok(chunk))
    }

    /// How many reads are waiting.
    pub fn backlog(&self) -> usize {
        self.0.unread.lock().chunks.len()
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.end(OutputError::Closed);
    }
}

// Not derived, because output may hold a secret.
impl std::fmt::Debug for Subscription {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read_all(mut subscription: Subscription) -> (Vec<u8>, OutputError) {
        let mut bytes = Vec::new();
        loop {
            match subscription.next().await {
                Ok(chunk) => bytes.extend(chunk),
                Err(end) => return (bytes, end),
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_subscriber_gets_every_byte_or_is_told_that_it_stalled() {
        let output = Output::default();
        let reader = tokio::spawn(read_all(output.subscribe()));
        let sleeper = output.subscribe();
        let sent = Vec::from_iter(0..251).repeat(BACKLOG / 200);
        for chunk in sent.chunks(BACKLOG / 16) {
            output.publish(chunk).await;
        }
        output.close();
        assert!(reader.await.unwrap() == (sent.clone(), OutputError::Closed));
        assert!(read_all(sleeper).await == (sent[..BACKLOG].to_vec(), OutputError::Stalled));
    }
}
