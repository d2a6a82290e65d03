//! The config, hosts and ssh_config reader of sessmux.
//!
//! [`Config::load`] reads the TOML files. [`Config::select`] matches HOSTS against them and
//! ssh_config, and resolves each name to a [`Host`]. Variables, the home folder and the working
//! folder come only from the client's [`Environment`], because this runs in a long-lived server.

mod algorithms;
mod catalog;
mod config;
mod console;
mod error;
mod file;
mod fold;
mod forward;
mod host;
mod import;
mod inventory;
mod launch;
mod local;
mod log;
mod look;
mod matcher;
mod names;
mod openssh;
mod origin;
mod pacing;
mod pattern;
mod proxy;
mod range;
mod replacement;
mod resolve;
mod route;
mod rules;
mod scope;
mod select;
mod selection;
mod settle;
mod shell;
mod ssh_config;
mod ssh_options;
mod suspicion;
mod template;
mod text;
mod values;
mod wake;
mod zone;

pub use algorithms::{AlgorithmList, Algorithms};
pub use catalog::{Bookmarks, Catalog, Edited, Entry};
pub use config::typed::holds_password;
pub use config::{Arrangement, Found, Plan, Run, Shelf, Slot, TabPlan};
pub use config::{Clipboard, Cluster, Config, CopyKeys, KeyBinding, Ui};
pub use config::{Depth, Role, Shade, Theme};
pub use console::{AutoLogin, FlowControl, Parity, SerialOptions, TerminalOptions};
pub use error::{Error, ValueError};
pub use fold::fold_names;
pub use forward::{Endpoint, Forward};
pub use host::{Host, Protocol};
pub use import::{Import, ImportReport, PreparedImport};
pub use launch::{Answers, Desktop, Hook, Hooks, Launch, LocalCommand};
pub use log::{LogFormat, LogName, LogPlan};
pub use look::{Highlight, Look, Tint};
pub use origin::{Located, Origin};
pub use pacing::{Keepalive, Pacing};
pub use proxy::{Proxy, ProxyKind};
pub use range::spell_out;
pub use rules::{Action, Macro, Next, Rules, Step, StoredSecret, Trigger};
pub use selection::{Purpose, Selected, Selection};
pub use sessmux_secrets::Environment;
pub use ssh_options::{Agent, Authentication, HostKeyChecking, SshOptions};
pub use template::questions;
pub use text::{natural_order, nearest, wildcard_match};
pub use values::Values;
pub use wake::{Mac, Wake};
pub use zone::Zone;

/// Property tests run the same cases every time, so that a failure is never a matter of luck.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
