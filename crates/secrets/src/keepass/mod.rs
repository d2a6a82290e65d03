//! KeePass databases. One that exists is only ever read.

mod create;
mod database;
mod entry;
mod error;
mod file;
mod find;
mod placeholder;
mod totp;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::create::{NewEntry, seal_vault};
pub use self::database::Database;
pub use self::error::VaultError;
pub use self::file::Sealed;
use crate::SecretSource;

/// A KeePass database and how to unlock it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vault {
    /// What the config calls it.
    pub name: String,
    /// The database.
    pub path: PathBuf,
    /// Its key file.
    pub keyfile: Option<PathBuf>,
    /// Where its password comes from, or `None` if the key file alone opens it.
    pub password: Option<SecretSource>,
    /// How long it stays unlocked after its last use.
    pub lock_after: Duration,
}

/// A field or an attachment of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VaultItem {
    /// Where it is kept.
    pub vault: Arc<Vault>,
    /// The entry's path or title.
    pub entry: String,
    /// The name of the field or attachment. Without one, it is the password or the only key.
    pub part: Option<String>,
}

impl Vault {
    /// One whose password is asked for, and that locks after 15 minutes.
    pub fn new(name: &str, path: PathBuf) -> Self {
        let (password, lock_after) = (Some(SecretSource::Ask), Duration::from_mins(15));
        Self { name: name.into(), path, keyfile: None, password, lock_after }
    }
}

impl VaultItem {
    /// Nothing is looked up until the item is used.
    pub fn new(vault: Arc<Vault>, entry: &str, part: Option<&str>) -> Self {
        Self { vault, entry: entry.into(), part: part.map(Into::into) }
    }
}

impl fmt::Display for Vault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vault {}", self.name)
    }
}

impl fmt::Display for VaultItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(part) = &self.part {
            write!(f, "{part} of ")?;
        }
        write!(f, "{:?} in {}", self.entry, self.vault)
    }
}
