mod alone;
mod panes;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use sessmux_automation::{Cause, Script, Verdict};
use sessmux_core::Caller;

use crate::fleet::{self, Form, Outcome, Status};

#[derive(clap::Args)]
pub(super) struct Run {
    /// The Lua script
    #[arg(value_name = "SCRIPT.lua")]
    script: PathBuf,
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port or URLs
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS", requires = "hosts")]
    exclude: Vec<String>,
    /// Run on a live pane: a workspace, a pane id such as %3, or a connected host
    #[arg(short, long, value_name = "T", conflicts_with = "hosts")]
    target: Option<String>,
    /// Run on every member of the broadcast in that pane's tab
    #[arg(long, requires = "target", conflicts_with = "hosts")]
    broadcast: bool,
    /// Show what is sent, received and matched, on standard error
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    options: fleet::Options,
    /// The script's `args`
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
}

impl Run {
    pub(super) fn run(self, caller: Caller) -> Result<ExitCode> {
        let script = Script::load(&self.script, caller.environment())?;
        let (outcomes, interrupted) = match &self.target {
            Some(target) => panes::run(&self, target, caller)?,
            None => alone::run(&self, script, &caller)?,
        };
        Ok(interrupted.unwrap_or_else(|| match &outcomes[..] {
            // A script that is run by itself is a program like any other.
            [Outcome { exit_code: Some(code), .. }]
                if self.hosts.is_empty() && self.target.is_none() =>
            {
                u8::try_from(*code).unwrap_or(1).into()
            }
            _ => fleet::exit_status(&outcomes),
        }))
    }

    fn form(&self, is_single: bool) -> Form {
        match (self.options.json, is_single) {
            (true, _) => Form::Json,
            (_, true) => Form::Raw,
            _ => Form::Lines,
        }
    }
}

fn outcome(verdict: Verdict) -> Outcome {
    verdict.map_or_else(
        |failure| Outcome::error(status(failure.cause), failure.message),
        Outcome::exited,
    )
}

fn status(cause: Cause) -> Status {
    match cause {
        Cause::Timeout => Status::Timeout,
        Cause::Unreachable => Status::Unreachable,
        Cause::Auth => Status::Auth,
        Cause::HostKey => Status::HostKey,
        _ => Status::Failed,
    }
}
