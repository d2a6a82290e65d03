use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use crate::source::{SIZE_LIMIT, TIME_LIMIT};

/// Why a secret could not be fetched. No variant holds the secret, a command or its output.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The variable with this name is not set.
    #[error("the variable {0:?} is not set; export it before you run sessmux")]
    Unset(String),
    /// The file could not be read.
    #[error("cannot read the secret in {path:?}: {cause}")]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The command could not be started or read.
    #[error("cannot run the secret's command: {0}")]
    Run(io::Error),
    /// The command did not exit with 0.
    #[error("the secret's command failed ({0}); run it in a shell to see why")]
    Failed(ExitStatus),
    /// The source took too long.
    #[error("no secret arrived within {} s; check that its source needs no input", TIME_LIMIT.as_secs())]
    TimedOut,
    /// The source gave too much.
    #[error("the secret is over {} KiB; its source must give the secret alone", SIZE_LIMIT / 1024)]
    TooLarge,
    /// The source gave nothing. Sending that would only use up a login attempt.
    #[error("the secret is empty; check its source")]
    Empty,
    /// The source gave bytes that are not UTF-8.
    #[error("the secret is not UTF-8 text; check its source")]
    NotText,
    /// The secret is in a vault, and so must be taken from an unlocked [`Database`](crate::Database).
    #[error("the secret is in a vault, which cannot be unlocked here; use another source")]
    InVault,
}
