//! The config, hosts and ssh_config reader of sessmux.

mod host;
mod local;
mod text;

pub use host::{Agent, Authentication, Host, HostKeyChecking, Protocol, SshOptions};
pub use sessmux_secrets::Environment;
pub use text::{natural_order, nearest, wildcard_match};
