//! What a terminal that `--window` has started runs.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use sessmux_core::Ticket;
use sessmux_secrets::Environment;

use super::Cli;
use crate::report;

pub(super) fn run(Ticket { socket, arguments, .. }: Ticket) -> ExitCode {
    let mut environment = Environment::current();
    // A terminal's daemon has the variables of wherever it was started, which may be a pane.
    ["SESSMUX", "SESSMUX_PANE", "SESSMUX_CONFIG"].iter().for_each(|name| environment.remove(name));
    environment.set("SESSMUX_SOCKET", socket);
    let cli = Cli::try_parse_from(["sessmux".into()].into_iter().chain(arguments));
    cli.map_err(Into::into).and_then(|cli| cli.run_in(environment)).unwrap_or_else(|error| {
        let status = report::failure(&error);
        // Or the window would close before it could be read.
        if io::stdin().is_terminal() {
            report::note("Enter closes this window.");
            _ = io::stdin().read_line(&mut String::new());
        }
        status
    })
}
