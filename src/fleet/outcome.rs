//! How a job on one host ended.

use serde::Serialize;
use sessmux_transport::{Ending, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Ok,
    Failed,
    Timeout,
    Unreachable,
    Auth,
    HostKey,
    Skipped,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    pub(crate) exit_code: Option<u32>,
    /// What went wrong, other than the exit code.
    pub(crate) error: Option<String>,
}

impl Outcome {
    pub(crate) fn error(status: Status, error: impl ToString) -> Self {
        Self { status, exit_code: None, error: Some(error.to_string()) }
    }

    pub(crate) fn exited(code: u32) -> Self {
        Self {
            status: if code == 0 { Status::Ok } else { Status::Failed },
            exit_code: Some(code),
            error: None,
        }
    }
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Exited(code) => Self::exited(code),
            Ending::Lost(_) => Self::error(Status::Unreachable, ending),
            _ => Self::error(Status::Failed, ending),
        }
    }
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Unreachable => Self::Unreachable,
            ErrorKind::Auth | ErrorKind::Cancelled => Self::Auth,
            ErrorKind::HostKey => Self::HostKey,
            ErrorKind::Timeout => Self::Timeout,
            _ => Self::Failed,
        }
    }
}

impl From<sessmux_transport::Error> for Outcome {
    fn from(error: sessmux_transport::Error) -> Self {
        Self::error(error.kind().into(), error)
    }
}
