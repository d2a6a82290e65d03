//! Finding, reading and locking files on behalf of a client.

use std::fs::{self, DirBuilder, File, Metadata, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::unistd::{Uid, User};

use crate::{Environment, Error};

pub(crate) const SIZE_LIMIT: u64 = 16 << 20;

/// The bytes of a file, without a UTF-8 byte order mark.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_bounded(path).map_err(|cause| Error::Read { path: path.into(), cause })
}

/// As [`read`], or `None` if there is no such file.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    find(path)?.map(|_| read(path)).transpose()
}

/// The bytes of a regular file of at most `limit` bytes.
pub(crate) fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // A pipe or a terminal would block the server for good.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() && path != Path::new("/dev/null") {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = read_up_to(path, SIZE_LIMIT)?;
    if bytes.contains(&0) {
        return Err(io::Error::other("it is binary or UTF-16, and must be saved as UTF-8"));
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(bytes)
}

/// A file's metadata, or `None` if there is no such file. Any other failure must not pass for
/// absence, as the file may hold a route.
pub(crate) fn find(path: &Path) -> Result<Option<Metadata>, Error> {
    match fs::metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(cause) => match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
            _ => Err(Error::Read { path: path.into(), cause }),
        },
    }
}

/// Refuses a file that a stranger could have written, since a config can run commands. Root, the
/// user and `also` may own it.
pub(crate) fn check_trust(path: &Path, file: &Metadata, also: Option<u32>) -> Result<(), Error> {
    let fault = if ![Some(0), Some(Uid::current().as_raw()), also].contains(&Some(file.uid())) {
        "another user owns it"
    } else if file.is_file() && file.mode() & 0o002 != 0 {
        "anyone may write to it, which `chmod o-w` stops"
    } else {
        return Ok(());
    };
    Err(Error::Read { path: path.into(), cause: io::Error::other(fault) })
}

/// Splits `~/rest` or `~user/rest` into that home folder and the rest. Other paths have no home.
pub(crate) fn split_home<'a>(
    path: &'a str,
    environment: &Environment,
) -> Result<(Option<PathBuf>, &'a str), String> {
    let Some(path) = path.strip_prefix('~') else { return Ok((None, path)) };
    let (user, rest) = path.split_once('/').unwrap_or((path, ""));
    let home = if user.is_empty() {
        environment.home().ok_or("HOME is not set, so ~ means nothing; set it")?.into()
    } else {
        let account = User::from_name(user).ok().flatten();
        account.ok_or_else(|| format!("there is no user {user:?}; write ~/ for your home"))?.dir
    };
    Ok((Some(home), rest.trim_start_matches('/')))
}

/// Makes a path absolute, from a home folder if it starts with `~` and otherwise from `base`.
/// `expand` replaces the placeholders in what was written, and so never sees the folder.
pub(crate) fn locate(
    path: &str,
    base: &Path,
    environment: &Environment,
    expand: impl FnOnce(&str) -> Result<String, String>,
) -> Result<PathBuf, String> {
    let (home, rest) = split_home(path, environment)?;
    let rest = expand(rest)?;
    Ok(match home {
        Some(home) => home.join(rest.trim_start_matches('/')),
        None => base.join(rest),
    })
}

/// Where bookmarks, logs and the caches of sources go.
pub(crate) fn state_folder(environment: &Environment) -> Option<PathBuf> {
    let state =
        environment.get_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let usual = || Some(environment.folder().join(environment.home()?).join(".local/state"));
    Some(state.or_else(usual)?.join("sessmux"))
}

/// Makes a folder, and those above it, for their owner alone.
pub(crate) fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes other copies of this program wait their turn. It goes on without the lock where the file
/// system has none, or its holder has hung.
pub(crate) fn lock(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..1000 {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            other => return other.ok().map(|()| folder),
        }
    }
    None
}
