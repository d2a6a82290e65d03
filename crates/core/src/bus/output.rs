//! A lossless fan-out of one session's output.

use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

/// Reads that a subscriber may lag by before it slows the session: 4 MiB at most.
const BACKLOG: usize = 64;
/// How long a full subscriber may hold the session up before it is cut off.
const PATIENCE: Duration = Duration::from_secs(10);

/// The sending side. With no subscriber, publishing copies nothing.
#[derive(Debug, Default)]
pub struct Output {
    subscribers: Mutex<Vec<Subscriber>>,
}

#[derive(Debug)]
struct Subscriber {
    chunks: mpsc::Sender<Bytes>,
    cut_off: oneshot::Sender<()>,
}

/// Gets every byte published since it was made, in order, or an error.
#[derive(Debug)]
pub struct Subscription {
    chunks: mpsc::Receiver<Bytes>,
    cut_off: oneshot::Receiver<()>,
    end: Option<OutputError>,
}

/// Why a subscription has no more bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// The session is over, and every byte was delivered.
    #[error("the session is closed")]
    Closed,
    /// The subscriber stopped reading, and the session went on without it.
    #[error("output was lost, because it was not read for {} seconds", PATIENCE.as_secs())]
    Stalled,
}

impl Output {
    /// Subscribes to all that is published from now on.
    pub fn subscribe(&self) -> Subscription {
        let (chunks, cut_off) = (mpsc::channel(BACKLOG), oneshot::channel());
        self.subscribers.lock().push(Subscriber { chunks: chunks.0, cut_off: cut_off.0 });
        Subscription { chunks: chunks.1, cut_off: cut_off.1, end: None }
    }

    /// Hands `bytes` to every subscriber, and waits for those that are full. One task publishes.
    pub async fn publish(&self, bytes: &[u8]) {
        if self.subscribers.lock().is_empty() {
            return;
        }
        let chunk = Bytes::copy_from_slice(bytes);
        let mut full = Vec::new();
        self.subscribers.lock().retain(|subscriber| {
            if let Err(mpsc::error::TrySendError::Full(_)) =
                subscriber.chunks.try_send(chunk.clone())
            {
                full.push(subscriber.chunks.clone());
            }
            !subscriber.chunks.is_closed()
        });
        let deadline = tokio::time::Instant::now() + PATIENCE;
        for sender in full {
            if tokio::time::timeout_at(deadline, sender.send(chunk.clone())).await.is_err() {
                let mut subscribers = self.subscribers.lock();
                for stalled in subscribers.extract_if(.., |s| s.chunks.same_channel(&sender)) {
                    _ = stalled.cut_off.send(());
                }
            }
        }
    }

    /// Ends every subscription, once it has been read to its end.
    pub fn close(&self) {
        self.subscribers.lock().clear();
    }
}

impl Subscription {
    /// The next bytes. Cancel-safe.
    pub async fn next(&mut self) -> Result<Bytes, OutputError> {
        if let Some(chunk) = self.chunks.recv().await {
            return Ok(chunk);
        }
        Err(*self.end.get_or_insert_with(|| match self.cut_off.try_recv() {
            Ok(()) => OutputError::Stalled,
            Err(_) => OutputError::Closed,
        }))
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
        let sent: Vec<u8> = (0..=255).cycle().take(10_000).collect();
        for chunk in sent.chunks(7) {
            output.publish(chunk).await;
        }
        output.close();
        assert_eq!(reader.await.unwrap(), (sent.clone(), OutputError::Closed));
        assert_eq!(read_all(sleeper).await, (sent[..7 * BACKLOG].to_vec(), OutputError::Stalled));
    }
}
