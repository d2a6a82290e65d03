//! The terminal that this process runs on.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use sessmux_vt::Size;

/// Its size, if standard input is a terminal. A serial line knows none, and counts as 80x24.
pub(crate) fn size() -> Option<Size> {
    let size = rustix::termios::tcgetwinsize(io::stdin()).ok()?;
    Some(if size.ws_col == 0 || size.ws_row == 0 {
        Size::new(80, 24)
    } else {
        Size::new(size.ws_col, size.ws_row)
    })
}

/// Opens it afresh. The server makes its descriptor non-blocking, which would break the user's
/// shell if the two were shared.
pub(crate) fn open() -> Result<OwnedFd> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let by_name = rustix::termios::ttyname(io::stdin(), [])
        .and_then(|name| rustix::fs::open(name, flags, Mode::empty()));
    // After `su`, the device is another user's, but it is still our controlling terminal.
    by_name
        .or_else(|_| rustix::fs::open("/dev/tty", flags, Mode::empty()))
        .context("cannot open the terminal")
}

/// Raw mode, until this is dropped. Then every mode that the server may have set is undone too.
pub(crate) struct Lent(File);

impl Lent {
    pub(crate) fn new() -> Result<Self> {
        let terminal = open()?.into();
        crossterm::terminal::enable_raw_mode().context("cannot put the terminal into raw mode")?;
        Ok(Self(terminal))
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        _ = crossterm::terminal::disable_raw_mode();
        _ = self.0.write_all(&sessmux_tui::restore());
    }
}
