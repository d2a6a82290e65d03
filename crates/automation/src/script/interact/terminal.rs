//! The process's terminal, in raw mode for as long as it is held.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;

use rustix::fs::OFlags;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
use sessmux_vt::Size;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::filter::Filter;

pub(super) struct Terminal {
    keyboard: pipe::Receiver,
    screen: pipe::Sender,
    settings: Termios,
    filter: Filter,
}

impl Terminal {
    pub(super) fn take() -> io::Result<Self> {
        // Opened afresh, or the user's shell would be left with a non-blocking descriptor.
        let flags = OFlags::NONBLOCK.bits().cast_signed();
        let open = || File::options().read(true).write(true).custom_flags(flags).open("/dev/tty");
        let keyboard = pipe::Receiver::from_file_unchecked(open()?)?;
        let screen = pipe::Sender::from_file_unchecked(open()?)?;
        let settings = tcgetattr(&screen)?;
        let mut raw = settings.clone();
        raw.make_raw();
        // Other hosts may print lines meanwhile.
        raw.output_modes = settings.output_modes;
        tcsetattr(&screen, OptionalActions::Now, &raw)?;
        Ok(Self { keyboard, screen, settings, filter: Filter::default() })
    }

    pub(super) fn size(&self) -> Option<Size> {
        let size = tcgetwinsize(&self.screen).ok().filter(|it| it.ws_col > 0 && it.ws_row > 0)?;
        Some(Size::new(size.ws_col, size.ws_row))
    }

    /// Reads at least one byte. Cancel-safe.
    pub(super) async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.keyboard.read(buffer).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }

    pub(super) async fn show(&mut self, output: &[u8]) -> io::Result<()> {
        self.screen.write_all(self.filter.pass(output).as_bytes()).await
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = rustix::io::write(&self.screen, self.filter.undo().as_bytes());
        _ = tcsetattr(&self.screen, OptionalActions::Now, &self.settings);
    }
}
