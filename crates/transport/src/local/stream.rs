//! Reads and writes a pty without blocking.

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustix::io::{Errno, retry_on_intr};
use rustix::termios::{QueueSelector, tcflush};
use sessmux_vt::Size;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::child::Exit;
use super::pty::Pty;
use crate::link::{Sink, Source};
use crate::{Ending, Error, Link};

/// The most that the kernel hands over in one call.
const PTY_READ: usize = 4096;
/// A shorter read has emptied the pty, which saves asking again after each echo.
const EMPTIED: usize = 64;
/// A read this long is part of a flood.
const FLOOD: usize = PTY_READ / 2;
/// How often a pty is tried while the system has no room to watch it.
const RETRY: Duration = Duration::from_millis(10);
/// How much is read after the exit. It is more than a pty holds, so it only cuts off a background
/// job that goes on writing.
const AFTER_EXIT: usize = 1024 * 1024;

pub(crate) struct Output {
    pty: Arc<Pty>,
    /// There is none during a flood, each piece of which would wake an idle worker for nothing.
    watch: Option<AsyncFd<Arc<Pty>>>,
    exit: Exit,
    read_after_exit: usize,
}

pub(crate) struct Input {
    pty: Arc<Pty>,
    exit: Exit,
}

pub(super) fn link(pty: Pty, exit: Exit) -> Link {
    let pty = Arc::new(pty);
    let output = Output { pty: pty.clone(), watch: None, exit: exit.clone(), read_after_exit: 0 };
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
                read = read(&self.pty, &mut self.watch) => match read {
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
        while self.exit.borrow().is_none() {
            // Tried before waiting, since a flush makes room without announcing it.
            match retry_on_intr(|| rustix::io::write(&self.pty, data)) {
                Ok(0) | Err(Errno::AGAIN) => {}
                Ok(count) => return Ok(count),
                Err(_) => break,
            }
            tokio::select! {
                is_open = room(&self.pty) => if !is_open { break },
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

/// Waits for room, and says whether the pty is still open. It is watched for this only meanwhile,
/// or the program would wake us each time that it reads.
async fn room(pty: &Pty) -> bool {
    match pty.as_fd().try_clone_to_owned().and_then(|copy| register(copy, Interest::WRITABLE)) {
        Ok(watch) => watch.writable().await.is_ok_and(|ready| !ready.ready().is_write_closed()),
        Err(_) => {
            tokio::time::sleep(RETRY).await;
            true
        }
    }
}

async fn read(pty: &Arc<Pty>, watch: &mut Option<AsyncFd<Arc<Pty>>>) -> io::Result<Bytes> {
    loop {
        let Some(watched) = watch else {
            tokio::task::coop::consume_budget().await;
            match retry_on_intr(|| read_now(pty)) {
                Err(Errno::AGAIN) => *watch = register(pty.clone(), Interest::READABLE).ok(),
                result => return Ok(result?),
            }
            if watch.is_none() {
                tokio::time::sleep(RETRY).await;
            }
            continue;
        };
        let mut ready = poll_fn(|context| watched.poll_read_ready(context)).await?;
        match retry_on_intr(|| read_now(pty)) {
            Err(Errno::AGAIN) if !ready.ready().is_read_closed() => ready.clear_ready(),
            result => {
                let data = result?;
                match data.len() {
                    ..EMPTIED => ready.clear_ready(),
                    FLOOD.. => *watch = None,
                    _ => {}
                }
                return Ok(data);
            }
        }
    }
}

#[allow(unsafe_code)]
fn register<T: AsRawFd>(owner: T, interest: Interest) -> io::Result<AsyncFd<T>> {
    // SAFETY: a `Pty` and an `OwnedFd` always give the same descriptor, and close it only when dropped.
    Ok(unsafe { AsyncFd::register_with_interest(owner, interest) }?)
}

/// One read only. Gathering more made floods slower, and an echo beside them later.
fn read_now(pty: &Pty) -> Result<Bytes, Errno> {
    let mut buffer = [MaybeUninit::uninit(); PTY_READ];
    match rustix::io::read(pty, &mut buffer)?.0 {
        [] => Err(Errno::IO),
        data => Ok(Bytes::copy_from_slice(data)),
    }
}
