//! The `sessmux` program: its command line, its server, and the client between them.

mod bench;
mod cli;
mod client;
mod fleet;
mod headless;
mod report;
mod server;
mod signals;
mod socket;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| report::failure(&error))
}
