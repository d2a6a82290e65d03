use serde::{Deserialize, Serialize};

/// Why a command did not run.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Wrong usage, a bad config, or no such host.
    #[error("{0}")]
    Usage(String),
    /// The command was sound, but could not be done.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// The status that the program exits with.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
        }
    }
}

impl From<sessmux_inventory::ValueError> for Error {
    fn from(error: sessmux_inventory::ValueError) -> Self {
        Self::Usage(error.into())
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}

impl From<sessmux_inventory::Error> for Error {
    fn from(error: sessmux_inventory::Error) -> Self {
        Self::Usage(error.to_string())
    }
}
