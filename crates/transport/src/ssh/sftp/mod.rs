//! An SFTP client. Names are bytes, and any number of requests may be in flight.

mod exchange;
mod file;
mod packet;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::time::timeout;

use self::exchange::Exchange;
pub(crate) use self::file::RemoteFile;
pub(crate) use self::packet::Attributes;
use self::packet::{Answer, Reply, Request, Verb, malformed};
use super::Connection;
use super::connection::REPLY_TIMEOUT;

/// The most names in one folder.
pub(crate) const LISTING_LIMIT: usize = 1_000_000;
/// The longest name or path taken from a server.
const NAME_LIMIT: usize = 4096;
/// What every server must take in one read or write.
const SAFE_CHUNK: usize = 32 * 1024;

const ATOMIC_RENAME: &[u8] = b"posix-rename@openssh.com";
const EXPAND_PATH: &[u8] = b"expand-path@openssh.com";
const LIMITS: &[u8] = b"limits@openssh.com";

const READ: u32 = 1;
const WRITE: u32 = 2;
const APPEND: u32 = 4;
const CREATE: u32 = 8;
const EXCLUSIVE: u32 = 32;

#[derive(Clone)]
pub(crate) struct Sftp {
    exchange: Exchange,
    /// The most bytes in one read or write.
    pub(crate) chunk: usize,
    /// The most files open at once.
    pub(crate) handles: usize,
    /// Whether a rename may replace a file.
    pub(crate) replaces: bool,
    expands: bool,
}

impl Sftp {
    pub(crate) async fn start(connection: Arc<Connection>) -> io::Result<Self> {
        let late = "logged in, but SFTP did not start; see the host's log";
        let started = timeout(REPLY_TIMEOUT, Self::greet(connection)).await;
        started.map_err(|_| io::Error::other(late))?
    }

    async fn greet(connection: Arc<Connection>) -> io::Result<Self> {
        let (exchange, mut greeting) = Exchange::start(connection).await?;
        let mut names = Vec::new();
        while let (Ok(name), Ok(_version)) = (greeting.string(), greeting.string()) {
            names.push(name);
        }
        let offers = |extension: &[u8]| names.iter().any(|name| name == extension);
        let (mut chunk, mut handles) = (SAFE_CHUNK, usize::MAX);
        if offers(LIMITS)
            && let Ok(mut limits) = exchange.ask(extended(LIMITS), Answer::Extended).await
        {
            let mut next_or = |unstated| {
                let limit = limits.long().ok().and_then(|limit| usize::try_from(limit).ok());
                limit.filter(|&limit| limit > 0).unwrap_or(unstated)
            };
            let _packet = next_or(0);
            chunk = next_or(SAFE_CHUNK).min(next_or(SAFE_CHUNK));
            handles = next_or(handles);
        }
        let (replaces, expands) = (offers(ATOMIC_RENAME), offers(EXPAND_PATH));
        Ok(Self { exchange, chunk, handles, replaces, expands })
    }

    pub(crate) async fn close(self) {
        self.exchange.close().await;
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.exchange.has_ended()
    }

    pub(crate) async fn stat(&self, path: &Path, follow: bool) -> io::Result<Attributes> {
        let request = Request::new(if follow { Verb::Stat } else { Verb::LinkStat }).path(path);
        self.exchange.ask(request, Answer::Attributes).await?.attributes()
    }

    pub(crate) async fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.ask_path(Request::new(Verb::RealPath).path(path)).await
    }

    pub(crate) async fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.ask_path(Request::new(Verb::ReadLink).path(path)).await
    }

    /// The folder that `~user` stands for.
    pub(crate) async fn home_of(&self, tilde_and_user: &Path) -> Option<PathBuf> {
        let request = self.expands.then(|| extended(EXPAND_PATH).path(tilde_and_user))?;
        self.ask_path(request).await.ok()
    }

    /// The names are as the server sent them, and may be anything.
    pub(crate) async fn list(&self, path: &Path) -> io::Result<Vec<(OsString, Attributes)>> {
        let request = Request::new(Verb::OpenFolder).path(path);
        let folder = RemoteFile::open(&self.exchange, request).await?;
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while let Some(mut names) = folder.read_names().await? {
            let count = names.number()?;
            if count == 0 {
                break;
            }
            for _ in 0..count {
                let entry = entry(&mut names)?;
                bytes += entry.0.len();
                entries.push(entry);
            }
            if entries.len() > LISTING_LIMIT || bytes > 128 * LISTING_LIMIT {
                return Err(too_many_names());
            }
        }
        Ok(entries)
    }

    pub(crate) async fn open(&self, path: &Path) -> io::Result<RemoteFile> {
        self.open_as(path, READ, None).await
    }

    /// Without APPEND the server would seek, which a pipe refuses.
    pub(crate) async fn open_device(&self, path: &Path) -> io::Result<RemoteFile> {
        self.open_as(path, WRITE | APPEND, None).await
    }

    pub(crate) async fn create(&self, path: &Path, mode: u32) -> io::Result<RemoteFile> {
        self.open_as(path, WRITE | CREATE | EXCLUSIVE, Some(mode)).await
    }

    pub(crate) async fn make_folder(&self, path: &Path, mode: u32) -> io::Result<()> {
        let attributes = Attributes { mode: Some(mode), ..Attributes::default() };
        self.order(Request::new(Verb::MakeFolder).path(path).attributes(attributes)).await
    }

    pub(crate) async fn change(&self, path: &Path, attributes: Attributes) -> io::Result<()> {
        self.order(Request::new(Verb::SetStat).path(path).attributes(attributes)).await
    }

    pub(crate) async fn remove(&self, path: &Path) -> io::Result<()> {
        self.order(Request::new(Verb::Remove).path(path)).await
    }

    pub(crate) async fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let request =
            if self.replaces { extended(ATOMIC_RENAME) } else { Request::new(Verb::Rename) };
        self.order(request.path(from).path(to)).await
    }

    async fn open_as(&self, path: &Path, flags: u32, mode: Option<u32>) -> io::Result<RemoteFile> {
        let attributes = Attributes { mode, ..Attributes::default() };
        let request = Request::new(Verb::Open).path(path).number(flags).attributes(attributes);
        RemoteFile::open(&self.exchange, request).await
    }

    async fn order(&self, request: Request) -> io::Result<()> {
        self.exchange.ask(request, Answer::Status).await.map(drop)
    }

    async fn ask_path(&self, request: Request) -> io::Result<PathBuf> {
        let mut names = self.exchange.ask(request, Answer::Names).await?;
        let _count = names.number()?;
        name(&mut names).map(PathBuf::from)
    }
}

pub(crate) fn too_many_names() -> io::Error {
    io::Error::other("too many names at once; copy them in parts, or as an archive")
}

fn extended(name: &[u8]) -> Request {
    Request::new(Verb::Extended).string(name)
}

fn name(names: &mut Reply) -> io::Result<OsString> {
    let name = names.string()?;
    if name.len() > NAME_LIMIT { Err(malformed()) } else { Ok(OsStr::from_bytes(&name).into()) }
}

fn entry(names: &mut Reply) -> io::Result<(OsString, Attributes)> {
    let (name, _as_ls_shows_it) = (name(names)?, names.string()?);
    Ok((name, names.attributes()?))
}
