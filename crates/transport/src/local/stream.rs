//! Reads and writes a pty without blocking.

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::sync::Arc;

use bytes::Bytes;
use rustix::io::{Errno, retry_on_intr};
use rustix::termios::{QueueSelector, tcflush};
use sessmux_vt::Size;

use super::child::Exit;
use super::pty::Pty;
use crate::link::{Sink, Source};
use crate::{Ending, Error, Link};

/// The most that the kernel hands over in one call.
const PTY_READ: usize = 4096;
/// A shorter read has emptied the pty, which saves asking again after each echo.
const EMPTIED: usize = 64;
/// How much is read after the exit. It is more than a pty holds, so it only cuts off a background
/// job that goes on writing.
const AFTER_EXIT: usize = 1024 * 1024;

pub(crate) struct Output {
    pty: Arc<Pty>,
    exit: Exit,
    read_after_exit: usize,
}

pub(crate) struct Input {
    pty: Arc<Pty>,
    exit: Exit,
}

pub(super) fn link(pty: Pty, exit: Exit) -> Link {
    let pty = Arc::new(pty);
    let output = Output { pty: pty.clone(), exit: exit.clone(), read_after_exit: 0 };
    Link::new(Source::Local(output), Sink::Local(Input { pty, exit }))
}

impl Output {
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        loop {
            let ending = self.exit.borrow().clone();
            if let Some(ending) = ending {
                return self.drain().ok_or(ending);
            }
            tokio::select! {
                biased;
                read = read(&self.pty) => match read {
                    Ok(data) => return Ok(data),
                    // Some systems revoke the terminal just before the exit can be seen.
                    Err(_) => exited(&mut self.exit).await?,
                },
                exit = exited(&mut self.exit) => exit?,
            }
        }
    }

    /// Asks the kernel itself, since readiness may lag behind the program's last write.
    fn drain(&mut self) -> Option<Bytes> {
        let data = read_now(&self.pty).ok().filter(|_| self.read_after_exit < AFTER_EXIT)?;
        self.read_after_exit += data.len();
        Some(data)
    }
}

impl Input {
    pub(crate) async fn write(&mut self, data: &[u8]) -> Result<usize, Error> {
        tokio::task::coop::consume_budget().await;
        let master = self.pty.master();
        while self.exit.borrow().is_none() {
            // Tried before waiting, since a flush makes room without announcing it.
            match retry_on_intr(|| rustix::io::write(master, data)) {
                Ok(0) | Err(Errno::AGAIN) => {}
                Ok(count) => return Ok(count),
                Err(_) => break,
            }
            tokio::select! {
                ready = master.writable() => match ready {
                    Ok(mut ready) if !ready.ready().is_write_closed() => ready.clear_ready(),
                    _ => break,
                },
                _ = exited(&mut self.exit) => break,
            }
        }
        Err(Error::ended())
    }

    pub(crate) fn resize(&self, size: Size) {
        self.pty.resize(size);
    }

    pub(crate) fn discard_unread(&self) {
        let _ = tcflush(self.pty.slave(), QueueSelector::IFlush);
    }
}

/// Fails only if the runtime is shutting down.
async fn exited(exit: &mut Exit) -> Result<(), Ending> {
    exit.wait_for(Option::is_some).await.map(drop).map_err(|_| Ending::Closed)
}

async fn read(pty: &Pty) -> io::Result<Bytes> {
    loop {
        let mut ready = poll_fn(|context| pty.master().poll_read_ready(context)).await?;
        match read_now(pty) {
            Err(Errno::AGAIN) if !ready.ready().is_read_closed() => ready.clear_ready(),
            Err(Errno::INTR) => {}
            Ok(data) if data.len() < EMPTIED => {
                ready.clear_ready();
                return Ok(data);
            }
            result => return Ok(result?),
        }
    }
}

/// One read only. Gathering more made floods slower, and an echo beside them later.
fn read_now(pty: &Pty) -> Result<Bytes, Errno> {
    let mut buffer = [MaybeUninit::uninit(); PTY_READ];
    match rustix::io::read(pty.master(), &mut buffer)?.0 {
        [] => Err(Errno::IO),
        data => Ok(Bytes::copy_from_slice(data)),
    }
}
