//! The `sessmux` program: its command line, its server, and the client between them.

mod bench;
mod cli;
mod client;
mod fleet;
mod headless;
mod panics;
mod report;
mod server;
mod signals;
mod socket;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    panics::report_to(|text| _ = writeln!(io::stderr(), "sessmux: {text}"));
    cli::Cli::parse().run().unwrap_or_else(|error| report::failure(&error))
}
