//! Whether a connection is still alive, judged by what arrives on its stream.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::Handle;
use tokio::time::timeout;

use super::{Connection, Stream};

/// A connection that was silent for longer is probed before it gets a new user.
const QUIET: Duration = Duration::from_secs(1);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Pulse {
    /// When the last bytes came, and how many have come in all.
    heard: Mutex<(Instant, usize)>,
    dead: AtomicBool,
    probing: tokio::sync::Mutex<()>,
}

/// A stream that feeds a [`Pulse`].
pub(super) struct Monitored {
    stream: Box<dyn Stream>,
    pulse: Arc<Pulse>,
    runtime: Handle,
}

impl Pulse {
    pub(super) fn of(stream: Box<dyn Stream>) -> (Monitored, Arc<Self>) {
        let heard = Mutex::new((Instant::now(), 0));
        let pulse = Arc::new(Self { heard, dead: false.into(), probing: Default::default() });
        (Monitored { stream, pulse: pulse.clone(), runtime: Handle::current() }, pulse)
    }

    pub(super) fn received(&self) -> usize {
        self.heard.lock().1
    }

    /// When the last bytes came, or else when the stream was opened.
    pub(super) fn last_heard(&self) -> Instant {
        self.heard.lock().0
    }

    pub(super) fn has_stopped(&self, connection: &Connection) -> bool {
        self.dead.load(Ordering::Relaxed) || connection.handle.is_closed()
    }

    /// Probes a quiet connection, once for all who ask. One that fails is left to its present
    /// users, whose keep-alives may be more patient.
    pub(super) async fn beats(&self, connection: &Connection) -> bool {
        let _turn = self.probing.lock().await;
        let (last, before) = *self.heard.lock();
        if !self.has_stopped(connection) && last.elapsed() > QUIET {
            let _ = timeout(PROBE_TIMEOUT, connection.handle.send_ping()).await;
            // On a busy link the reply may be late, so any byte will do.
            self.dead.store(self.received() == before, Ordering::Relaxed);
        }
        !self.has_stopped(connection)
    }
}

impl Drop for Monitored {
    /// A channel of a jump host panics if it is dropped outside the runtime.
    fn drop(&mut self) {
        let _inside = self.runtime.enter();
        self.stream = Box::new(tokio::io::empty());
    }
}

impl AsyncRead for Monitored {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let poll = Pin::new(&mut self.stream).poll_read(context, buffer);
        if let count @ 1.. = buffer.filled().len() - before {
            let mut heard = self.pulse.heard.lock();
            *heard = (Instant::now(), heard.1.wrapping_add(count));
        }
        poll
    }
}

impl AsyncWrite for Monitored {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, data)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
