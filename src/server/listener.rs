//! The socket, kept in place for as long as the server lives.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use tokio::net::UnixListener;

use crate::socket::{Channel, Place};

/// How often to see whether someone has removed the socket.
const CHECK: Duration = Duration::from_secs(1);
/// The pause after a failure to accept, as when descriptors run out.
const BACK_OFF: Duration = Duration::from_millis(100);

pub(super) struct Listener {
    place: Place,
    lock: File,
    socket: UnixListener,
    inode: u64,
    check: tokio::time::Interval,
}

impl Listener {
    /// Returns nothing if another server has the place.
    pub(super) fn new(place: Place) -> io::Result<Option<Self>> {
        let Some(lock) = place.lock()? else { return Ok(None) };
        let (socket, inode) = bind(&place)?;
        let mut check = tokio::time::interval(CHECK);
        check.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        Ok(Some(Self { place, lock, socket, inode, check }))
    }

    pub(super) fn place(&self) -> &Place {
        &self.place
    }

    /// The next client of our own user. Cancel-safe.
    pub(super) async fn accept(&mut self) -> Channel {
        loop {
            tokio::select! {
                accepted = self.socket.accept() => match accepted.map(|(stream, _)| Channel::new(stream)) {
                    Ok(Ok(channel)) => return channel,
                    // With no pause, or another user could keep the owner waiting.
                    Ok(Err(error)) => tracing::info!("a connection was refused: {error}"),
                    Err(error) => {
                        tracing::info!("a connection was not accepted: {error}");
                        tokio::time::sleep(BACK_OFF).await;
                    }
                },
                _ = self.check.tick() => {
                    _ = self.mend().inspect_err(|error| tracing::info!("cannot make the socket again: {error}"));
                }
            }
        }
    }

    fn mend(&mut self) -> io::Result<()> {
        if inode(&self.place.beside("lock")) != Some(self.lock.metadata()?.ino()) {
            self.lock = self
                .place
                .lock()?
                .ok_or_else(|| io::Error::other("another server has its place"))?;
        }
        if inode(&self.place.0) != Some(self.inode) {
            (self.socket, self.inode) = bind(&self.place)?;
        }
        Ok(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if inode(&self.place.0) == Some(self.inode) {
            _ = fs::remove_file(&self.place.0);
        }
    }
}

fn inode(path: &Path) -> Option<u64> {
    fs::symlink_metadata(path).ok().map(|data| data.ino())
}

/// Replaces a socket that a dead server has left, and nothing else.
fn bind(place: &Place) -> io::Result<(UnixListener, u64)> {
    match fs::symlink_metadata(&place.0) {
        Ok(data) if data.file_type().is_socket() => fs::remove_file(&place.0)?,
        Ok(_) => {
            return Err(io::Error::other(
                "something that is no socket has that name; move it, or change SESSMUX_SOCKET",
            ));
        }
        Err(_) => {}
    }
    let socket = place.bind()?;
    fs::set_permissions(&place.0, Permissions::from_mode(0o600))?;
    Ok((socket, fs::symlink_metadata(&place.0)?.ino()))
}
