//! Sessions, the bus, workspaces and commands of sessmux.
//!
//! A [`Mux`] owns every session. A [`Command`] changes it, on behalf of a [`Caller`], and an
//! [`Attachment`] is one client's way to see a workspace and type into it.

mod attachment;
mod bus;
mod caller;
mod command;
mod error;
mod fan_out;
mod id;
mod layout;
mod mux;
mod session;
mod view;

pub use attachment::Attachment;
pub use bus::{Event, Output, OutputError, Subscription};
pub use caller::Caller;
pub use command::{Command, Reply};
pub use error::Error;
pub use fan_out::{FanOut, fan_out};
pub use id::{PaneId, WorkspaceId};
pub use layout::Area;
pub use mux::Mux;
pub use session::{INPUT_LIMIT, Input, Paste, Refusal, Session, State, Watch};
pub use view::{Broadcast, Part, TabView, Tile, View};
