//! The files of one machine.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::fs;
use tokio::sync::Semaphore;

use super::local;
use super::names::shown;
use super::open_file::OpenFile;
use crate::ssh::sftp::{Attributes, Sftp};
use crate::{Error, ErrorKind, Remote};

/// The most bytes in one read or write.
const CHUNK: usize = 128 * 1024;
/// The most files that all copies together have open on one host.
const FILES_ON_A_HOST: usize = 128;

/// The files of this machine, or of a host.
#[derive(Clone)]
pub struct Place {
    pub(super) host: Option<Arc<str>>,
    pub(super) sftp: Option<Sftp>,
    /// Turns to have a file open. Sources and targets count apart, so neither waits for the other.
    pub(super) readers: Arc<Semaphore>,
    pub(super) writers: Arc<Semaphore>,
}

impl Place {
    /// This machine.
    pub fn local() -> Self {
        Self::new(None, None, Semaphore::MAX_PERMITS)
    }

    /// Starts SFTP on a host.
    pub async fn on(remote: Remote) -> Result<Self, Error> {
        let host = &*remote.host.name;
        let sftp = Sftp::start(remote.connection).await;
        let sftp = sftp.map_err(|error| Error::other(error).at(host))?;
        let turns = (sftp.handles / 2).clamp(1, FILES_ON_A_HOST);
        Ok(Self::new(Some(host.into()), Some(sftp), turns))
    }

    /// Says goodbye to the host, unless a clone or a [`Target`](super::Target) still uses it.
    pub async fn close(self) {
        if let Some(sftp) = self.sftp {
            sftp.close().await;
        }
    }

    fn new(host: Option<Arc<str>>, sftp: Option<Sftp>, turns: usize) -> Self {
        let (readers, writers) = (Semaphore::new(turns).into(), Semaphore::new(turns).into());
        Self { host, sftp, readers, writers }
    }

    pub(super) fn chunk(&self) -> usize {
        self.sftp.as_ref().map_or(CHUNK, |sftp| sftp.chunk.min(CHUNK))
    }

    pub(super) fn is_lost(&self) -> bool {
        self.sftp.as_ref().is_some_and(Sftp::has_ended)
    }

    pub(super) fn error(&self, path: &Path, problem: impl Display) -> Error {
        let host = self.host.as_ref().map_or(String::new(), |host| format!("{host}:"));
        let kind = if self.is_lost() { ErrorKind::Unreachable } else { ErrorKind::Other };
        Error::new(kind, format_args!("{host}{}: {problem}", shown(path)))
    }

    /// For `map_err`.
    pub(super) fn cannot(&self, verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
        move |error| self.error(path, format_args!("cannot {verb}: {error}"))
    }

    pub(super) async fn stat(&self, path: &Path, follow: bool) -> io::Result<Attributes> {
        match &self.sftp {
            Some(sftp) => sftp.stat(path, follow).await,
            None if follow => fs::metadata(path).await.map(local::attributes),
            None => fs::symlink_metadata(path).await.map(local::attributes),
        }
    }

    /// What is at `path`, if anything.
    pub(super) async fn find(
        &self,
        path: &Path,
        follow: bool,
    ) -> Result<Option<Attributes>, Error> {
        match self.stat(path, follow).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(Some).map_err(self.cannot("look it up", path)),
        }
    }

    pub(super) async fn real_path(&self, path: &Path) -> Result<PathBuf, Error> {
        let real = match &self.sftp {
            Some(sftp) => sftp.real_path(path).await,
            None => fs::canonicalize(path).await,
        };
        real.map_err(self.cannot("resolve it", path))
    }

    pub(super) async fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        match &self.sftp {
            Some(sftp) => sftp.read_link(path).await,
            None => fs::read_link(path).await,
        }
    }

    pub(super) async fn list(&self, path: &Path) -> Result<Vec<(OsString, Attributes)>, Error> {
        let _turn = self.readers.acquire().await;
        let entries = match &self.sftp {
            Some(sftp) => sftp.list(path).await,
            None => local::at(path, local::list).await,
        };
        let mut entries = entries.map_err(self.cannot("list it", path))?;
        entries.retain(|(name, _)| name != "." && name != "..");
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Ok(entries)
    }

    pub(super) async fn open(&self, path: &Path) -> io::Result<OpenFile> {
        Ok(match &self.sftp {
            Some(sftp) => OpenFile::Remote(sftp.open(path).await?),
            None => OpenFile::Local(local::at(path, |path| File::open(path)).await?.into()),
        })
    }

    pub(super) async fn open_device(&self, path: &Path) -> io::Result<OpenFile> {
        let open = |path: &Path| File::options().append(true).open(path);
        Ok(match &self.sftp {
            Some(sftp) => OpenFile::Remote(sftp.open_device(path).await?),
            None => OpenFile::LocalDevice(local::at(path, open).await?.into()),
        })
    }

    /// Fails if the name is taken. The umask applies to `mode`.
    pub(super) async fn create(&self, path: &Path, mode: u32) -> io::Result<OpenFile> {
        let open =
            move |at: &Path| File::options().write(true).create_new(true).mode(mode).open(at);
        Ok(match &self.sftp {
            Some(sftp) => OpenFile::Remote(sftp.create(path, mode).await?),
            None => OpenFile::Local(local::at(path, open).await?.into()),
        })
    }

    pub(super) async fn make_folder(&self, path: &Path, mode: u32) -> Result<(), Error> {
        let made = match &self.sftp {
            Some(sftp) => sftp.make_folder(path, mode).await,
            None => local::at(path, move |path| DirBuilder::new().mode(mode).create(path)).await,
        };
        made.map_err(self.cannot("make the folder", path))
    }

    pub(super) async fn change(&self, path: &Path, attributes: Attributes) -> io::Result<()> {
        match &self.sftp {
            Some(sftp) => sftp.change(path, attributes).await,
            None => {
                local::at(path, move |path| local::change(&File::open(path)?, attributes)).await
            }
        }
    }

    pub(super) async fn remove(&self, path: &Path) -> io::Result<()> {
        match &self.sftp {
            Some(sftp) => sftp.remove(path).await,
            None => fs::remove_file(path).await,
        }
    }

    pub(super) async fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        match &self.sftp {
            Some(sftp) => sftp.rename(from, to).await,
            None => fs::rename(from, to).await,
        }
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Place({})", self.host.as_deref().unwrap_or("local"))
    }
}
