use std::io;
use std::path::PathBuf;

/// Why a vault gave nothing. It may name entries and fields, but never holds a field's value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VaultError {
    /// The database could not be read.
    #[error("cannot read {}: {}; check `path`", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// The key file could not be read.
    #[error("cannot read the key file {}: {}; check `keyfile`", .0.display(), .1)]
    NoKeyFile(PathBuf, io::Error),
    /// The file is something else.
    #[error("{} is not a KeePass database; check `path`", .0.display())]
    Foreign(PathBuf),
    /// The format is too old or too new.
    #[error("{} has an unsupported version ({}); save it as KDBX 3 or 4", .0.display(), .1)]
    Version(PathBuf, String),
    /// The database could not be parsed.
    #[error("{} is damaged, or has an unsupported cipher; see if KeePass opens it", .0.display())]
    Damaged(PathBuf),
    /// Deriving the key would take more memory than the limit, in GiB.
    #[error("unlocking {} takes over {} GiB; lower its Argon2 memory", .0.display(), .1)]
    Costly(PathBuf, u64),
    /// A password alone was tried.
    #[error("the password is wrong; if the database also has a key file, set `keyfile`")]
    WrongPassword,
    /// A key file alone was tried.
    #[error("the key file is wrong; if the database also has a password, remove `key_only`")]
    WrongKeyFile,
    /// Both were tried. The format does not tell which is at fault.
    #[error("the password or the key file is wrong; if there is no password, set `key_only`")]
    WrongPasswordOrKeyFile,
    /// No entry has this path or title.
    #[error("there is no entry {name:?}; {advice}")]
    #[non_exhaustive]
    NoEntry {
        /// What was looked for.
        name: String,
        /// What to try.
        advice: String,
    },
    /// Several entries have this path or title.
    #[error("{name:?} matches {candidates}; {advice}")]
    #[non_exhaustive]
    Ambiguous {
        /// What was looked for.
        name: String,
        /// Their paths.
        candidates: String,
        /// What to try.
        advice: &'static str,
    },
    /// The entry is there, but does not give what was wanted.
    #[error("in {path:?}, {fault}")]
    #[non_exhaustive]
    Entry {
        /// The entry's path.
        path: String,
        /// What is wrong, and what to do.
        fault: String,
    },
}

impl VaultError {
    /// Whether another password or key file might do.
    pub fn is_wrong_key(&self) -> bool {
        matches!(self, Self::WrongPassword | Self::WrongKeyFile | Self::WrongPasswordOrKeyFile)
    }
}

/// Names in quotes, and not so many that they fill the screen.
pub(super) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(10).map(|name| format!("{name:?}"))).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
