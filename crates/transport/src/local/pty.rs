//! Both ends of a pty.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};

use parking_lot::Mutex;
use portable_pty::{MasterPty, PtySize, native_pty_system};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{InputModes, OptionalActions, tcgetattr, tcsetattr};
use sessmux_vt::Size;

/// Its descriptor is the master's. Dropping it closes that, and the kernel hangs up on the program.
pub(super) struct Pty {
    descriptor: RawFd,
    master: Mutex<Box<dyn MasterPty + Send>>,
    /// Held so that unread input can be flushed, and so that the master never reports a hang-up
    /// while the program lives and might open its terminal again.
    slave: OwnedFd,
}

impl Pty {
    pub(super) fn open(size: Size) -> io::Result<Self> {
        let pair = native_pty_system().openpty(pty_size(size)).map_err(io::Error::other)?;
        let (Some(descriptor), Some(path)) = (pair.master.as_raw_fd(), pair.master.tty_name())
        else {
            return Err(io::Error::other("it has no name"));
        };
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(path, flags, Mode::empty())?;

        // Without this, backspace in a line-buffered program erases a part of a character.
        let mut termios = tcgetattr(&slave)?;
        termios.input_modes |= InputModes::IUTF8;
        tcsetattr(&slave, OptionalActions::Now, &termios)?;

        let pty = Self { descriptor, master: Mutex::new(pair.master), slave };
        rustix::io::ioctl_fionbio(&pty, true)?;
        Ok(pty)
    }

    pub(super) fn slave(&self) -> &OwnedFd {
        &self.slave
    }

    /// The program's end once more, so that not blocking on it changes nothing for the program.
    pub(super) fn open_reader(&self) -> io::Result<std::fs::File> {
        let path = self.master.lock().tty_name().ok_or(io::ErrorKind::NotFound)?;
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
        Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
    }

    pub(super) fn resize(&self, size: Size) {
        // It fails only on a pty that is gone, which the reader reports.
        let _ = self.master.lock().resize(pty_size(size));
    }
}

impl AsRawFd for Pty {
    fn as_raw_fd(&self) -> RawFd {
        self.descriptor
    }
}

impl AsFd for Pty {
    #[allow(unsafe_code)]
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: `master` keeps the descriptor open, is never replaced and outlives the borrow.
        unsafe { BorrowedFd::borrow_raw(self.descriptor) }
    }
}

fn pty_size(size: Size) -> PtySize {
    PtySize { rows: size.rows, cols: size.columns, pixel_width: 0, pixel_height: 0 }
}
