//! The client's terminal, read and written without ever blocking.

use std::io;
use std::os::fd::OwnedFd;

use rustix::termios::{LocalModes, tcgetattr};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// A shorter read has emptied the terminal. Asking again would hold the key up.
const EMPTIED: usize = 64;

pub(crate) struct Tty(AsyncFd<OwnedFd>);

impl Tty {
    pub(crate) fn new(fd: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        // Asking to hear of room to write would wake us after every frame.
        register(fd, Interest::READABLE).map(Self)
    }

    /// Reads at least one byte. Cancel-safe.
    pub(crate) async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut read = |fd: &OwnedFd| {
            // The client was stopped and its shell is back. What is typed now is not for our panes.
            if tcgetattr(fd)?.local_modes.contains(LocalModes::ISIG) {
                return Err(io::Error::other("another program has taken it out of raw mode"));
            }
            Ok(rustix::io::read(fd, &mut *buffer)?)
        };
        loop {
            let mut ready = self.0.readable().await?;
            let Ok(count) = ready.try_io(|fd| read(fd.get_ref())) else { continue };
            match count? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count @ ..EMPTIED => {
                    ready.clear_ready();
                    return Ok(count);
                }
                count => return Ok(count),
            }
        }
    }

    /// Writes what fits now, and takes it off `bytes`.
    pub(crate) fn write(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        if !bytes.is_empty() {
            match rustix::io::write(self.0.get_ref(), &bytes[..]) {
                Ok(count) => _ = bytes.drain(..count),
                Err(rustix::io::Errno::AGAIN | rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Waits until there is room to write.
    pub(crate) async fn writable(&self) -> io::Result<()> {
        register(self.0.get_ref().try_clone()?, Interest::WRITABLE)?.writable().await.map(drop)
    }
}

#[allow(unsafe_code)]
fn register(fd: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an `OwnedFd` always gives the same descriptor, and keeps it open until dropped.
    Ok(unsafe { AsyncFd::register_with_interest(fd, interest) }?)
}
