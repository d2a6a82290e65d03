//! The matcher, login rules, triggers, macros and Lua scripts of sessmux.
//!
//! They see only what `sessmux-core` makes public, and know nothing of the screen that a user looks
//! at. An [`Engine`] serves the panes of a server, and a [`Runner`] runs scripts without one.

mod command;
mod context;
mod engine;
mod expect;
mod feed;
mod keepalive;
mod keys;
mod local;
mod login;
mod macros;
mod matcher;
mod password;
mod recording;
mod rollout;
mod script;
mod sign_in;
mod steps;
mod summary;
mod triggers;

use context::Context;
pub use engine::Engine;
pub use script::{Cause, Failure, Report, Run, Runner, Script, Verdict};

/// Property tests run the same cases every time, so that a failure is never a matter of luck.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
