//! A device that a test plays by hand, at the far end of a socket or a serial cable.

use std::fs::File;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{Termios, tcgetattr};

use crate::process::{Daemon, command};
use crate::{DEADLINE, wait_until};

/// The far end of a byte stream. Dropping it hangs up.
pub struct Device(File);

/// A port of 127.0.0.1 at which [`Device`]s answer.
pub struct Socket(TcpListener);

/// Two ptys that socat joins. Dropping it is like pulling the adapter out.
pub struct Cable {
    _socat: Daemon,
    /// Opened before anybody can have locked it.
    near: OwnedFd,
    links: [PathBuf; 2],
    /// The end that the test plays.
    pub device: Device,
}

impl Device {
    /// Sends these bytes.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        (&self.0).write_all(bytes.as_ref()).expect("the other end is there");
    }

    /// Gives all that comes, up to and with `end`.
    #[track_caller]
    pub fn read_until(&self, end: impl AsRef<[u8]>) -> Vec<u8> {
        let (end, due, mut got) = (end.as_ref(), Instant::now() + DEADLINE, Vec::new());
        while !got.ends_with(end) {
            let mut byte = [0];
            let is_read = is_readable(&self.0, due.saturating_duration_since(Instant::now()))
                && (&self.0).read_exact(&mut byte).is_ok();
            assert!(is_read, "\"{}\" came, and no \"{}\"", got.escape_ascii(), end.escape_ascii());
            got.extend(byte);
        }
        got
    }

    /// Exactly these bytes must come next.
    #[track_caller]
    pub fn expect(&self, bytes: impl AsRef<[u8]>) {
        let got = self.read_until(&bytes);
        assert_eq!(got.escape_ascii().to_string(), bytes.as_ref().escape_ascii().to_string());
    }

    /// Pauses as a slow device would. Nothing may come meanwhile.
    #[track_caller]
    pub fn pause(&self, time: Duration) {
        assert!(!is_readable(&self.0, time), "something came during the pause");
    }
}

impl AsFd for Device {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Socket {
    /// Listens on a free port.
    pub fn listen() -> Self {
        Self(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free"))
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.0.local_addr().expect("it is bound").port()
    }

    /// Waits for the next connection.
    #[track_caller]
    pub fn accept(&self) -> Device {
        assert!(is_readable(&self.0, DEADLINE), "nobody connected");
        let (stream, _) = self.0.accept().expect("somebody connected");
        stream.set_nodelay(true).expect("it is TCP");
        Device(OwnedFd::from(stream).into())
    }
}

impl Cable {
    /// Makes a serial port appear at `path`.
    pub fn plug_in(path: &Path) -> Self {
        let links = [path.with_extension("near"), path.with_extension("far")];
        let ends = links.iter().map(|link| format!("pty,raw,echo=0,link={}", link.display()));
        let socat = Daemon::start(command("socat").args(ends));
        wait_until("socat to make its ptys", || links.iter().all(|link| link.exists()));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let open = |link| rustix::fs::open(link, flags, Mode::empty()).expect("the pty opens");
        let (near, device) = (open(&links[0]), Device(open(&links[1]).into()));
        std::fs::rename(&links[0], path).expect("the folder is ours");
        let [_, far] = links;
        Self { _socat: socat, near, links: [path.into(), far], device }
    }

    /// The settings that the port has now.
    pub fn termios(&self) -> Termios {
        tcgetattr(&self.near).expect("it is a terminal")
    }
}

impl Drop for Cable {
    /// The links go first, as the ptys' numbers pass to other tests.
    fn drop(&mut self) {
        self.links.iter().for_each(|link| _ = std::fs::remove_file(link));
    }
}

fn is_readable(source: &impl AsFd, within: Duration) -> bool {
    let timeout = Timespec::try_from(within).expect("it is short");
    let ready = || poll(&mut [PollFd::new(source, PollFlags::IN)], Some(&timeout));
    rustix::io::retry_on_intr(ready).expect("it can be polled") > 0
}
