//! How a script ended.

use serde::{Deserialize, Serialize};
use sessmux_transport::ErrorKind;

/// The script's exit code, or why it has none.
pub type Verdict = Result<u32, Failure>;

/// Why a script did not reach its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The broad cause.
    pub cause: Cause,
    /// The whole story, with secrets masked. It may have several lines.
    pub message: String,
}

/// The broad cause of a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cause {
    /// The whole run, or a connection, took too long.
    Timeout,
    /// A host could not be reached, or the connection broke.
    Unreachable,
    /// A host accepted no credential.
    Auth,
    /// A host's key is not trusted.
    HostKey,
    /// Anything else, such as an error in the script or a wait that missed.
    Other,
}

/// All that a script on a live pane has to tell. It travels as JSON.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// How it ended.
    pub verdict: Verdict,
}

impl Failure {
    /// A failure from its parts.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::new(Cause::Other, message)
    }
}

impl From<sessmux_transport::Error> for Failure {
    fn from(error: sessmux_transport::Error) -> Self {
        let cause = match error.kind() {
            ErrorKind::Timeout => Cause::Timeout,
            ErrorKind::Unreachable => Cause::Unreachable,
            ErrorKind::Auth | ErrorKind::Cancelled => Cause::Auth,
            ErrorKind::HostKey => Cause::HostKey,
            _ => Cause::Other,
        };
        Self::new(cause, error.to_string())
    }
}
