use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fmt, io};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use zeroize::Zeroizing;

use crate::{Environment, Error, Secret, VaultItem};

pub(crate) const SIZE_LIMIT: usize = 64 * 1024;
/// Long enough to unlock a password manager.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Where a secret comes from. Nothing is read or run until [`fetch`](Self::fetch).
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum SecretSource {
    /// Written in the config itself.
    Plain(Secret),
    /// The variable with this name.
    Env(String),
    /// What this `/bin/sh` command prints.
    Command(String),
    /// The contents of this file.
    File(PathBuf),
    /// A field of a KeePass entry. [`fetch`](Self::fetch) unlocks no vault, and fails.
    Keepass(VaultItem),
    /// The user is asked.
    Ask,
}

impl SecretSource {
    /// Gets the secret, or `None` if the user is to be asked.
    ///
    /// A source may give at most 64 KiB and take at most 60 seconds. One trailing line ending is
    /// removed from all but [`Plain`](Self::Plain). Dropping the future ends a running command.
    pub async fn fetch(&self, environment: &Environment) -> Result<Option<Secret>, Error> {
        let fetch = async {
            match self {
                Self::Plain(secret) => Ok(Some(secret.clone())),
                Self::Env(name) => from_variable(name, environment).map(Some),
                Self::Command(command) => from_command(command, environment).await.map(Some),
                Self::File(path) => from_file(&environment.folder().join(path)).await.map(Some),
                Self::Keepass(_) => Err(Error::InVault),
                Self::Ask => Ok(None),
            }
        };
        tokio::time::timeout(TIME_LIMIT, fetch).await.map_err(|_| Error::TimedOut)?
    }
}

impl fmt::Debug for SecretSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(secret) => write!(f, "Plain({secret:?})"),
            Self::Env(name) => write!(f, "Env({name:?})"),
            // It may be `echo hunter2`, or carry a token.
            Self::Command(_) => f.write_str("Command(***)"),
            Self::File(path) => write!(f, "File({path:?})"),
            Self::Keepass(item) => write!(f, "Keepass({item})"),
            Self::Ask => f.write_str("Ask"),
        }
    }
}

fn from_variable(name: &str, environment: &Environment) -> Result<Secret, Error> {
    decode(environment.get_os(name).ok_or_else(|| Error::Unset(name.into()))?.as_bytes())
}

async fn from_file(path: &Path) -> Result<Secret, Error> {
    let read = async {
        // Opening a pipe would hold a blocking thread past any timeout.
        if !tokio::fs::metadata(path).await?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        read_bounded(tokio::fs::File::open(path).await?).await
    };
    decode(&read.await.map_err(|cause| Error::File { path: path.into(), cause })?)
}

async fn from_command(command: &str, environment: &Environment) -> Result<Secret, Error> {
    let mut child = tokio::process::Command::new("/bin/sh")
        .args(["-c", command])
        .env_clear()
        .envs(environment.iter())
        .current_dir(environment.folder())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        // Under `set -x`, or in a tool's complaint, stderr shows the secret.
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map_err(Error::Run)?;
    let mut group = KillOnDrop(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let stdout = child.stdout.take().expect("stdout is piped");
    let output = read_bounded(stdout).await.map_err(Error::Run)?;
    if output.len() > SIZE_LIMIT {
        return Err(Error::TooLarge);
    }
    let status = child.wait().await;
    // Once reaped, its id may be reused; and an agent that it started should live on.
    group.0 = None;
    match status.map_err(Error::Run)? {
        status if status.success() => decode(&output),
        status => Err(Error::Failed(status)),
    }
}

/// Ends the whole pipeline of a command that is given up on, not only its shell.
struct KillOnDrop(Option<Pid>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // It fails only if the group is gone already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// Reads up to one byte past the limit, into a buffer that never moves and so leaves no copies.
async fn read_bounded(mut reader: impl AsyncRead + Unpin) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut buffer = Zeroizing::new(vec![0; SIZE_LIMIT + 1]);
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]).await? {
            0 => break,
            count => filled += count,
        }
    }
    buffer.truncate(filled);
    Ok(buffer)
}

fn decode(bytes: &[u8]) -> Result<Secret, Error> {
    if bytes.len() > SIZE_LIMIT {
        return Err(Error::TooLarge);
    }
    let text = str::from_utf8(bytes).map_err(|_| Error::NotText)?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text) {
        "" => Err(Error::Empty),
        text => Ok(Secret::new(text.into())),
    }
}
