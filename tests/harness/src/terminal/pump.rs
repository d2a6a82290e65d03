//! The thread that moves bytes between a pty and the outer screen.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::screen::Screen;

/// Between this much and twice this much of the latest output is kept.
const TRANSCRIPT: usize = 1024 * 1024;
/// How often an unfinished synchronised update is looked at.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

pub(super) struct State {
    pub(super) screen: Screen,
    pub(super) unsent: VecDeque<u8>,
    pub(super) transcript: Vec<u8>,
    pub(super) paused: bool,
    /// Grows whenever the screen may have changed.
    pub(super) version: u64,
}

pub(super) struct Shared {
    state: Mutex<State>,
    pub(super) changed: Condvar,
}

/// Dropping it ends the thread and closes the master, which hangs up on the program.
pub(super) struct Pump {
    pub(super) master: Arc<OwnedFd>,
    bell: UnixStream,
    thread: Option<JoinHandle<()>>,
}

impl Shared {
    pub(super) fn new(screen: Screen) -> Self {
        let state = State {
            screen,
            unsent: VecDeque::new(),
            transcript: Vec::new(),
            paused: false,
            version: 0,
        };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Reads once, and says whether there was anything.
    pub(super) fn read(&mut self, master: &OwnedFd) -> bool {
        let mut buffer = [0; 4096];
        let count =
            if self.paused { 0 } else { rustix::io::read(master, &mut buffer).unwrap_or(0) };
        let replies = self.screen.feed(&buffer[..count]);
        self.unsent.extend(replies.as_bytes());
        self.transcript.extend(&buffer[..count]);
        if self.transcript.len() > 2 * TRANSCRIPT {
            self.transcript.drain(..TRANSCRIPT);
        }
        count > 0
    }

    pub(super) fn write(&mut self, master: &OwnedFd) {
        while !self.unsent.is_empty()
            && let Ok(count @ 1..) = rustix::io::write(master, self.unsent.as_slices().0)
        {
            self.unsent.drain(..count);
        }
    }
}

impl Pump {
    pub(super) fn start(master: OwnedFd, shared: Arc<Shared>) -> Self {
        rustix::io::ioctl_fionbio(&master, true).expect("a pty can be non-blocking");
        let (bell, ear) = UnixStream::pair().expect("descriptors are left");
        bell.set_nonblocking(true).expect("a socket can be non-blocking");
        let master = Arc::new(master);
        let pty = master.clone();
        Self { master, bell, thread: Some(thread::spawn(move || run(&pty, &shared, &ear))) }
    }

    /// Makes the thread look at the state again.
    pub(super) fn wake(&self) {
        let _ = (&self.bell).write(&[0]);
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        let _ = self.bell.shutdown(std::net::Shutdown::Both);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(master: &OwnedFd, shared: &Shared, mut ear: &UnixStream) {
    loop {
        let mut state = shared.lock();
        let held = state.screen.held_until().is_some();
        if state.read(master) || held {
            state.version += 1;
            shared.changed.notify_all();
        }
        state.write(master);
        let mut wanted = PollFlags::empty();
        wanted.set(PollFlags::IN, !state.paused);
        wanted.set(PollFlags::OUT, !state.unsent.is_empty());
        let timeout = state.screen.held_until().map(|_| TICK);
        drop(state);
        // The lock is not fair, and under a flood the test would never get it.
        thread::yield_now();

        let mut watched = [PollFd::new(master, wanted), PollFd::new(&ear, PollFlags::IN)];
        let _ = poll(&mut watched, timeout.as_ref());
        if !watched[1].revents().is_empty() && !matches!(ear.read(&mut [0; 256]), Ok(1..)) {
            return;
        }
    }
}
