//! Sessions, the bus, workspaces and commands of sessmux.
//!
//! A [`Mux`] owns every session. A [`Command`] changes it, on behalf of a [`Caller`], and an
//! [`Attachment`] is one client's way to see a workspace and type into it.

mod attachment;
mod automation;
mod bus;
mod caller;
mod command;
mod error;
mod fan_out;
mod fold;
mod guard;
mod id;
mod layout;
mod log;
mod memory;
mod mux;
mod notice;
mod panics;
mod phrase;
mod rollout;
mod roster;
mod saved;
mod session;
mod unblock;
mod view;
mod window;

pub use attachment::Attachment;
pub use automation::{Automation, Job, ScriptJob, Work};
pub use bus::{Event, Events, Output, OutputError, Subscription};
pub use caller::Caller;
pub use command::{COMPOSE_LIMIT, Command, Opening, PasteProgress, Pastes, Picker, Reply};
pub use error::Error;
pub use fan_out::{FanOut, fan_out};
pub use fold::{Difference, Excerpt, Group};
pub use guard::Divergence;
pub use id::PaneId;
use id::WorkspaceId;
pub use layout::Area;
pub use log::{Logging, finish_logs};
pub use mux::{Mark, Mux, Progress};
pub use notice::Notice;
pub use rollout::Rollout;
pub use roster::{Addressees, Member, Roster};
pub use saved::Offer;
pub use session::{
    Asked, Driver, Errand, INPUT_LIMIT, Input, Interview, Line, Lines, Lull, Paste, PasteJob,
    Posture, Receipt, Refusal, Session, State, Stroke, Tape, Watch, is_password_prompt,
    warn_of_logs,
};
#[doc(hidden)]
pub use unblock::unblock;
pub use view::{Broadcast, Fold, Part, Share, TabView, Tile, View, WorkspaceView};
#[doc(hidden)]
pub use window::Ticket;
