//! Byte streams to local programs and SSH hosts, for sessmux.
//!
//! [`spawn`] and [`Connector::open`] both give a [`Link`]. Whatever a login needs from the user
//! travels through a [`Dialogue`].

mod connector;
pub mod copy;
pub mod descriptors;
mod dialogue;
mod error;
mod exec;
mod hooks;
mod joint;
mod link;
mod local;
mod practice;
mod printable;
mod remote;
mod ssh;
mod trace;
mod vault;
mod viewer;
mod wake;
mod wire;

pub use connector::Connector;
pub use dialogue::{Dialogue, Question, QuestionKind, Request};
pub use error::{Error, ErrorKind};
pub use exec::{CommandInput, Execution, Stream};
pub use hooks::{finish_hooks, hooks_idle};
pub use link::{Ending, Link, Reader, Received, Writer};
pub use local::{Process, Program, raise_descriptor_limit, spawn};
pub use practice::PracticeServer;
pub use remote::{Remote, Traffic};
pub use ssh::{Tunnel, WireFacts, socket_calls};
pub use trace::Step;
pub use wake::wake;
pub use wire::Console;

/// What the emulator behind every link understands.
const TERM: &str = "xterm-256color";
