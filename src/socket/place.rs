//! The socket's path, and the files beside it.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sessmux_secrets::Environment;
use tokio::net::{UnixListener, UnixStream};

/// A socket's address holds no longer path on any system.
const LONGEST_ADDRESS: usize = 103;

pub(crate) struct Place(pub(crate) PathBuf);

impl Place {
    /// Named for the machine, because machines may share a home folder.
    pub(crate) fn find(environment: &Environment) -> Result<Self> {
        let variable =
            |name| environment.get_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(path) = variable("SESSMUX_SOCKET") {
            return Ok(Self(environment.folder().join(path)));
        }
        let state = variable("XDG_STATE_HOME")
            .filter(|path| path.is_absolute())
            .or_else(|| Some(environment.folder().join(environment.home()?).join(".local/state")))
            .context(
                "HOME is not set, so there is no place for the socket; set HOME or SESSMUX_SOCKET",
            )?;
        let machine = rustix::system::uname().nodename().to_string_lossy().replace('/', "_");
        Ok(Self(state.join("sessmux").join(format!("{machine}.sock"))))
    }

    pub(crate) async fn connect(&self) -> io::Result<UnixStream> {
        let (address, _folder) = self.address()?;
        UnixStream::connect(address).await
    }

    pub(crate) fn bind(&self) -> io::Result<UnixListener> {
        let (address, _folder) = self.address()?;
        UnixListener::bind(address)
    }

    /// On Linux a long path is reached through its folder, which must stay open for that.
    fn address(&self) -> io::Result<(PathBuf, Option<File>)> {
        let is_long = self.0.as_os_str().len() > LONGEST_ADDRESS;
        match (self.0.parent(), self.0.file_name()) {
            (Some(folder), Some(name)) if is_long && cfg!(target_os = "linux") => {
                let folder = File::open(folder)?;
                Ok((
                    Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name),
                    Some(folder),
                ))
            }
            _ => Ok((self.0.clone(), None)),
        }
    }

    /// Takes the lock that a server holds for as long as it lives, unless one does.
    pub(crate) fn lock(&self) -> io::Result<Option<File>> {
        if let Some(folder) = self.0.parent() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        let file = self.open_beside("lock")?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(crate) fn is_locked(&self) -> bool {
        File::open(self.beside("lock"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn beside(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    /// Follows no link, which another user could have planted in a shared folder.
    pub(crate) fn open_beside(&self, extension: &str) -> io::Result<File> {
        let no_links = rustix::fs::OFlags::NOFOLLOW.bits().cast_signed();
        OpenOptions::new()
            .create(true)
            .append(true)
            .mode(0o600)
            .custom_flags(no_links)
            .open(self.beside(extension))
    }
}
