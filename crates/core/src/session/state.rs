//! Where a session is in its life, and who would read its keys.

use std::fmt;

use serde::Serialize;
use sessmux_transport::{Question, QuestionKind};

/// Where a session is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// On its way to the host.
    Connecting,
    /// Waiting for the user to answer a question of the login.
    Asking,
    /// Carrying bytes both ways.
    Live,
    /// Over; its last output stays.
    Ended,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Connecting => "connecting",
            Self::Asking => "asking",
            Self::Live => "live",
            Self::Ended => "ended",
        })
    }
}

/// Who would read typed keys. A broadcast reaches only panes with the same reader as the focused
/// one, so a password never lands in a shell, nor a command in a password prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    Program,
    /// Nobody, but the user may think that the login is asking, and type a password.
    Login,
    HostKey,
    Password,
    /// A question that only its own words tell from others, such as a one-time code.
    Prompt(String),
    /// Login steps are under way, and a key would take over from them.
    Steps,
    /// A question of ours beside a live pane.
    Aside(String),
}

impl Audience {
    pub(super) fn of(question: &Question, host: &str) -> Self {
        match question.kind {
            QuestionKind::HostKey => Self::HostKey,
            QuestionKind::Password => Self::Password,
            _ => Self::Prompt(question.prompt.replace(host, "")),
        }
    }
}
