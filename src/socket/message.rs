//! The messages after the hello. A change that an older program would misread needs a new
//! `PROTOCOL`.

use serde::{Deserialize, Serialize};
use sessmux_core::{Caller, Command, Error, PasteProgress};

pub(super) const PROTOCOL: u32 = 1;

/// A connection carries one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) command: Command,
    pub(crate) caller: Caller,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromServer {
    /// Send your terminal, and then its size.
    Attach,
    /// You have your terminal back.
    Detached(Result<String, Error>),
    Done {
        output: String,
        warnings: Vec<String>,
        is_partial: bool,
    },
    Failed(Error),
    /// How far a paste is. More messages follow.
    Pasting(PasteProgress),
}

/// What a client says while it is attached, or follows a paste.
#[derive(Serialize, Deserialize)]
pub(crate) enum FromClient {
    Size { columns: u16, rows: u16 },
    Leave,
}
