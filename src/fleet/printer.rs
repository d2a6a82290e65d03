//! Writes to standard output and error from a thread, since their reader may take any time.

use std::io::{self, IsTerminal};
use std::os::fd::BorrowedFd;
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use bytes::Bytes;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use sessmux_transport::Stream;
use tokio::sync::{mpsc, oneshot};

use crate::headless::{clear_of_progress, show_notices};

/// When this many pieces wait, their hosts wait too.
const QUEUE: usize = 32;

enum Message {
    Print(Stream, Bytes),
    Flush(oneshot::Sender<()>),
}

/// Each piece is written whole, before the next.
#[derive(Clone)]
pub(super) struct Printer {
    queue: mpsc::Sender<Message>,
    failure: Arc<OnceLock<Errno>>,
    on_terminal: [bool; 2],
}

impl Printer {
    pub(super) fn start() -> Self {
        let (queue, mut messages) = mpsc::channel(QUEUE);
        let on_terminal = [io::stdout().is_terminal(), io::stderr().is_terminal()];
        let printer = Self { queue, failure: Arc::default(), on_terminal };
        let failure = printer.failure.clone();
        std::thread::spawn(move || {
            while let Some(message) = messages.blocking_recv() {
                match message {
                    Message::Flush(done) => _ = done.send(()),
                    Message::Print(Stream::Stderr, bytes) => {
                        _ = print(rustix::stdio::stderr(), &bytes, on_terminal[1])
                    }
                    Message::Print(Stream::Stdout, bytes) => {
                        if let Err(error) = print(rustix::stdio::stdout(), &bytes, on_terminal[0]) {
                            _ = failure.set(error);
                            return;
                        }
                    }
                }
            }
        });
        printer
    }

    pub(super) fn is_terminal(&self, stream: Stream) -> bool {
        self.on_terminal[usize::from(stream == Stream::Stderr)]
    }

    pub(super) async fn print(&self, stream: Stream, bytes: impl Into<Bytes>) {
        _ = self.queue.send(Message::Print(stream, bytes.into())).await;
    }

    /// Waits until standard output can no longer be written.
    pub(super) async fn closed(&self) {
        self.queue.closed().await;
    }

    /// Waits until all is written. A reader that has seen enough is no error.
    pub(super) async fn flush(&self) -> anyhow::Result<()> {
        let (done, flushed) = oneshot::channel();
        _ = self.queue.send(Message::Flush(done)).await;
        _ = flushed.await;
        match self.failure.get() {
            None | Some(&Errno::PIPE) => Ok(()),
            Some(&error) => Err(io::Error::from(error)).context("cannot write to standard output"),
        }
    }
}

fn print(fd: BorrowedFd, bytes: &[u8], on_terminal: bool) -> Result<(), Errno> {
    if !on_terminal {
        return write_all(fd, bytes);
    }
    show_notices();
    clear_of_progress(|| write_all(fd, bytes))
}

/// Unlike std's, it also works where the caller has left the descriptor non-blocking.
fn write_all(fd: BorrowedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match rustix::io::write(fd, bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&fd, PollFlags::OUT)], None),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
