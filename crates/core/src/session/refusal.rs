//! Why a session does not take input.

use super::INPUT_LIMIT;

/// Why input was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The session is connecting or has ended.
    #[error("is not connected")]
    NotConnected,
    /// Too much input is waiting.
    #[error("has {} MiB of unread input; Ctrl-C drops it", INPUT_LIMIT >> 20)]
    Full,
    /// It is at another prompt than the focused pane.
    #[error("is at another prompt")]
    OtherPrompt,
    /// It missed the start of the line, and the rest alone could mean something else.
    #[error("missed the start of this line; Enter or Ctrl-C starts a new one")]
    MissedStart,
    /// The pane that the user was typing into has closed, and left the focus in a broadcast.
    #[error("is in a broadcast, where the focus fell when its pane closed")]
    Held,
    /// The user chose to leave it out of this line.
    #[error("was left out of this line")]
    PassedOver,
    /// Lines are being sent one by one, and a key would land in the middle of one.
    #[error("is being pasted into, and takes no keys; Ctrl-C stops the paste")]
    Pasting,
    /// Automation was stopped by a key.
    #[error("was taken over by the user")]
    TakenOver,
}
