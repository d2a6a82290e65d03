//! The stream under a connection, which its owner can cut.
//!
//! russh runs a connection in a task that cannot be aborted, and that ignores its own keep-alive
//! while a write is stuck. Failing its stream is the one sure way to end it.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};
use tokio::time::{Sleep, sleep};

use super::Stream;
use crate::Traffic;

/// russh reads each packet in two steps. This joins them for small packets; large ones bypass it.
const READ_BUFFER: usize = 2048;
/// One system call brings in several full packets.
const BULK_READ_BUFFER: usize = 256 * 1024;

/// More than any host sends up to the end of its list of ciphers.
const OPENING: usize = 16 * 1024;

type Buffered = BufReader<Box<dyn Stream>>;

struct Shared {
    stream: Option<Buffered>,
    /// One task does both the reading and the writing.
    task: Waker,
    /// Bytes in both directions.
    carried: u64,
    /// The first bytes from the host, until they are taken.
    opening: Option<Vec<u8>>,
}

/// The end that russh holds.
pub(super) struct Wire {
    shared: Arc<Mutex<Shared>>,
    stall_limit: Option<Duration>,
    stall: Option<Pin<Box<Sleep>>>,
}

/// The owner's end. Dropping it closes the stream at once.
pub(super) struct Plug(Arc<Mutex<Shared>>);

/// Wraps `stream`. A write that makes no progress for `stall_limit` fails.
pub(super) fn wire(
    stream: impl Stream,
    traffic: Traffic,
    stall_limit: Option<Duration>,
) -> (Wire, Plug) {
    let capacity = if traffic == Traffic::Bulk { BULK_READ_BUFFER } else { READ_BUFFER };
    let stream = BufReader::with_capacity(capacity, Box::new(stream) as Box<dyn Stream>);
    let (stream, task) = (Some(stream), Waker::noop().clone());
    let shared = Shared { stream, task, carried: 0, opening: Some(Vec::new()) };
    let shared = Arc::new(Mutex::new(shared));
    (Wire { shared: shared.clone(), stall_limit, stall: None }, Plug(shared))
}

impl Plug {
    pub(super) fn carried(&self) -> u64 {
        self.0.lock().carried
    }

    pub(super) fn take_opening(&self) -> Vec<u8> {
        self.0.lock().opening.take().unwrap_or_default()
    }

    /// Whether the peer has hung up. russh does not look while it waits for an answer of ours.
    pub(super) fn peer_left(&self) -> bool {
        let Shared { stream, task, .. } = &mut *self.0.lock();
        let Some(stream) = stream else { return true };
        let (left, ready) = match Pin::new(stream).poll_fill_buf(&mut Context::from_waker(task)) {
            Poll::Ready(Ok(data)) => (data.is_empty(), true),
            Poll::Ready(Err(_)) => (true, true),
            Poll::Pending => (false, false),
        };
        if ready {
            task.wake_by_ref();
        }
        left
    }
}

impl Drop for Plug {
    fn drop(&mut self) {
        let mut shared = self.0.lock();
        shared.stream = None;
        shared.task.wake_by_ref();
    }
}

impl Wire {
    fn poll<T>(
        &self,
        context: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut Buffered>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let mut shared = self.shared.lock();
        shared.task.clone_from(context.waker());
        match &mut shared.stream {
            Some(stream) => poll(Pin::new(stream), context),
            None => Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into())),
        }
    }
}

impl AsyncRead for Wire {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(self.poll(context, |stream, context| stream.poll_read(context, buffer)))?;
        let (read, mut shared) = (&buffer.filled()[before..], self.shared.lock());
        shared.carried += read.len() as u64;
        if let Some(opening) = shared.opening.as_mut().filter(|it| it.len() < OPENING) {
            opening.extend(read);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Wire {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = self.poll(context, |stream, context| stream.poll_write(context, data));
        if let Poll::Ready(Ok(count)) = written {
            self.shared.lock().carried += count as u64;
        }
        match self.stall_limit {
            Some(limit) if written.is_pending() => {
                let stall = self.stall.get_or_insert_with(|| Box::pin(sleep(limit)));
                stall.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
            }
            _ => {
                self.stall = None;
                written
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll(context, AsyncWrite::poll_flush)
    }

    /// Never fails, because russh would then not say why the connection ended.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.shared.lock().stream = None;
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test]
    async fn a_write_that_is_stuck_fails() {
        let (near, _far) = duplex(4);
        let (mut wire, _plug) = wire(near, Traffic::Bulk, Some(Duration::from_millis(1)));
        assert_eq!(wire.write_all(b"too long").await.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }

    #[tokio::test]
    async fn looking_for_a_hang_up_takes_no_byte() {
        let (near, mut far) = duplex(4);
        let (mut wire, plug) = wire(near, Traffic::Bulk, None);
        far.write_u8(7).await.unwrap();
        assert!(!plug.peer_left());
        assert_eq!(wire.read_u8().await.unwrap(), 7);
        drop(far);
        assert!(plug.peer_left());
    }
}
