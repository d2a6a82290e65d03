//! What can be wrong with a config or a selection.

use std::path::PathBuf;
use std::{fmt, io};

use crate::{Origin, nearest};

/// A fault in the config, in ssh_config or in HOSTS. It displays as the whole message, and never
/// holds a secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {cause}; check the path and the file", printable(path.display()))]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A file could not be written, and is as it was.
    #[error("cannot write {}: {cause}; check the file and its folder", printable(path.display()))]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A setting is wrong.
    #[error("{origin}: {}", printable(message))]
    #[non_exhaustive]
    Invalid {
        /// Where it is.
        origin: Origin,
        /// What is wrong, and what to do.
        message: String,
    },
    /// A HOSTS argument is malformed or unsafe.
    #[error("{0}")]
    Pattern(String),
    /// A HOSTS argument stands for no host.
    #[error("{0}")]
    NoMatch(String),
    /// An edit of the inventory is refused, or the inventory is no longer what the user saw.
    #[error("{0}")]
    Edit(String),
    /// A source of hosts cannot be imported at all.
    #[error("{}", printable(.0))]
    Import(String),
}

impl Error {
    /// For a fault in a text that is in no file yet.
    pub(crate) fn without_place(self) -> Self {
        match self {
            Self::Invalid { message, .. } => Self::Edit(message),
            other => other,
        }
    }
}

/// A path or a message may come from a stranger's file.
pub(crate) fn printable(text: impl fmt::Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "?")
}

/// Why a typed value, or one that a template stands for, cannot be used. It displays as the cause
/// and what to do, but not where the value came from.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(pub(crate) String);

impl From<ValueError> for String {
    fn from(error: ValueError) -> Self {
        error.0
    }
}

/// The next step after an unknown word: the nearest known one, or else all of them.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(word, known.clone()) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("use one of: {}", Vec::from_iter(known).join(", ")),
    }
}
