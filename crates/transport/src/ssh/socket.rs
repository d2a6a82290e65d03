//! A TCP stream that acknowledges short messages at once.
//!
//! Until a session has a terminal, sshd holds a short packet back while another is
//! unacknowledged. With delayed acknowledgements, each such pair would cost 40 ms.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustix::net::sockopt;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// Longer reads belong to a flow that is acknowledged often enough.
const SHORT: usize = 2048;
/// The same as for SSH.
const PROBE_AFTER: Duration = Duration::from_secs(30);
const PROBES: u32 = 3;

static CALLS: AtomicU64 = AtomicU64::new(0);

/// How many system calls this process has made to move data on the sockets that it dialled: each
/// `recv` and `send`, also one that found nothing to do, and each `setsockopt` between them.
pub fn socket_calls() -> u64 {
    CALLS.load(Ordering::Relaxed)
}

fn count_call() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

pub(super) struct Socket(pub(super) TcpStream);

impl Socket {
    /// For a protocol with no probes of its own. It also keeps the urgent byte of telnet's Synch
    /// in the stream, where the IAC before it would otherwise swallow a character.
    pub(super) fn stand_alone(&self) {
        let _ = sockopt::set_socket_oobinline(&self.0, true);
        let _ = sockopt::set_socket_keepalive(&self.0, true);
        let _ = sockopt::set_tcp_keepidle(&self.0, PROBE_AFTER);
        let _ = sockopt::set_tcp_keepintvl(&self.0, PROBE_AFTER);
        let _ = sockopt::set_tcp_keepcnt(&self.0, PROBES);
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // Tokio asks the kernel only about a socket that is ready.
        ready!(self.0.poll_read_ready(context))?;
        count_call();
        let room = buffer.remaining();
        let poll = Pin::new(&mut self.0).poll_read(context, buffer);
        if (1..SHORT.min(room)).contains(&(room - buffer.remaining())) {
            // The option does not last, so it is set each time.
            #[cfg(target_os = "linux")]
            let _ = self.0.set_quickack(true).inspect(|()| count_call());
        }
        poll
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.0.poll_write_ready(context))?;
        count_call();
        Pin::new(&mut self.0).poll_write(context, data)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
