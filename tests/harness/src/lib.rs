//! Real peers and terminals for the tests of sessmux.
//!
//! Everything here is synchronous, panics on failure, lives in a temporary folder or on loopback,
//! and ends what it started when it is dropped.

mod agent;
mod custody;
mod device;
mod flood;
mod home;
mod keepass;
mod key;
mod process;
mod proxy;
mod relay;
mod sshd;
mod telnetd;
mod terminal;
mod wait;

pub use agent::Agent;
pub use alacritty_terminal::term::TermMode;
pub use alacritty_terminal::term::cell::{Cell, Flags};
pub use alacritty_terminal::vte::ansi::{Color, NamedColor, Rgb};
pub use custody::Custody;
pub use device::{Cable, Device, Socket};
pub use flood::{Flood, frame_row};
pub use home::Home;
pub use keepass::Keepass;
pub use key::Key;
pub use process::descendants;
pub use proxy::ProxyServer;
pub use relay::Relay;
pub use sshd::{Dropbear, Sshd, SshdBuilder};
pub use telnetd::Telnetd;
pub use terminal::{Pty, Screen, Terminal};
pub use wait::{DEADLINE, wait_until};
