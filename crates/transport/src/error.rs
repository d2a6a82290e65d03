//! Why a session could not be opened or written to.

use std::fmt::Display;

use crate::printable;

/// A failure, told in one line: for which host, what failed and what to do next.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The host could not be found or reached, or it dropped the connection.
    Unreachable,
    /// The host accepted no credential, or one was needed and nobody could be asked.
    Auth,
    /// The host's key is not trusted. No credential was sent.
    HostKey,
    /// The host took too long.
    Timeout,
    /// The user left a question unanswered.
    Cancelled,
    /// Anything else.
    Other,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: printable::line(&message.to_string()) }
    }

    pub(crate) fn other(message: impl Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub(crate) fn ended() -> Self {
        Self::other("the session has ended and takes no more input")
    }

    /// Whether trying again would only meet the same credentials or key.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self.kind, ErrorKind::Auth | ErrorKind::HostKey)
    }

    /// Tells both. A refusal decides the kind, so that nobody retries it blindly.
    pub(crate) fn and(self, other: Self) -> Self {
        let kind = if self.is_refusal() { self.kind } else { other.kind };
        Self::new(kind, format_args!("{self}. Also, {other}"))
    }

    /// Names a hop on the way, or the host where the error leaves the connector.
    pub(crate) fn at(self, host: impl Display) -> Self {
        Self::new(self.kind, format_args!("{host}: {}", self.message))
    }
}
