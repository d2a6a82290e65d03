//! The SSH client.
//!
//! [`Client`] dials, a [`Handshake`] runs over any stream, and a login turns it into a
//! [`Connection`] that carries channels.

mod algorithms;
mod client;
mod connection;
mod count;
mod crowd;
mod dial;
mod facts;
mod forward;
mod gate;
mod handler;
mod held;
mod host_key;
mod identity;
mod journey;
mod known_hosts;
mod login;
mod panes;
mod party;
mod plug;
mod pulse;
mod route;
pub(crate) mod sftp;
mod shell;
mod socket;
mod stream;
mod weak_map;

pub(crate) use self::algorithms::preferred;
pub(crate) use self::client::Client;
pub(crate) use self::connection::{BULK_WINDOW, Connection, Handshake, Settings, WINDOW};
pub use self::facts::WireFacts;
pub use self::forward::Tunnel;
pub(crate) use self::held::HeldWay;
pub(crate) use self::panes::Panes;
pub(crate) use self::party::{Party, Seat};
pub(crate) use self::shell::{Input, Output, open as open_channel, open_shell};
pub use self::socket::socket_calls;
pub(crate) use self::stream::Stream;
