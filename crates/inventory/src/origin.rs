//! Where a setting came from.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::Error;
use crate::error::printable;

/// Where a setting came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Nothing sets it.
    Default,
    /// A HOSTS argument.
    CommandLine,
    /// A line of the config or of ssh_config.
    File {
        /// The file.
        path: Arc<Path>,
        /// The line, counted from 1.
        line: usize,
    },
}

impl Origin {
    pub(crate) fn error(&self, message: impl fmt::Display) -> Error {
        Error::Invalid { origin: self.clone(), message: message.to_string() }
    }

    pub(crate) fn holds<T>(&self, value: T) -> Located<T> {
        Located { value, origin: self.clone() }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } => Some(path),
            Self::Default | Self::CommandLine => None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("built-in default"),
            Self::CommandLine => f.write_str("command line"),
            Self::File { path, line } => write!(f, "{}:{line}", printable(path.display())),
        }
    }
}

/// A value that remembers where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    pub(crate) origin: Origin,
}

impl<T> Located<T> {
    /// An error about this value, led by its file and line.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        self.origin.error(message)
    }
}
