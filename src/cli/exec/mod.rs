mod stdin;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use sessmux_core::Caller;

use crate::fleet::{self, Form, HostOutput, Outcome, Turn};
use crate::headless::{self, Batch};
use stdin::SharedInput;

#[derive(clap::Args)]
pub(super) struct Exec {
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port or ssh:// URLs
    #[arg(required = true)]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
    /// Wait for all hosts, and show identical output once
    #[arg(long, conflicts_with = "json")]
    gather: bool,
    /// Leave standard input unread, as in a `while read` loop
    #[arg(short, long)]
    no_stdin: bool,
    #[command(flatten)]
    options: fleet::Options,
    /// The command; its words are joined for the remote shell
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<String>,
}

struct Job {
    command: String,
    batch: Batch,
    input: SharedInput,
}

impl Exec {
    pub(super) fn run(self, caller: &Caller) -> Result<ExitCode> {
        let hosts = headless::select(caller, &self.hosts, &self.exclude)?;
        let form = match (self.options.json, self.gather) {
            (true, _) => Form::Json,
            (_, true) => Form::Gathered,
            _ if headless::is_one_name(&self.hosts) => Form::Raw,
            _ => Form::Lines,
        };
        let (outcomes, interrupted) = headless::run(async {
            let job = Arc::new(Job {
                command: self.command.join(" "),
                batch: Batch::new(caller, &hosts),
                input: SharedInput::new(hosts.len(), form == Form::Raw, !self.no_stdin),
            });
            fleet::run(hosts, &self.options, form, move |turn| job.clone().run(turn)).await
        })?;
        Ok(interrupted.unwrap_or_else(|| match (form, &outcomes[..]) {
            (Form::Raw, [outcome]) => {
                outcome.exit_code.and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX).into()
            }
            _ => fleet::exit_status(&outcomes),
        }))
    }
}

impl Job {
    async fn run(self: Arc<Self>, Turn { host, mut output, limit }: Turn) -> (HostOutput, Outcome) {
        let start = async {
            let Batch { connector, environment, dialogue } = &self.batch;
            Ok(connector.exec(&host, &self.command, environment, dialogue).await?)
        };
        let (mut execution, mut input) = match limit.within(start).await {
            Ok((execution, input)) => (execution, Some(input)),
            Err(outcome) => return (output, outcome),
        };
        let relay = async {
            loop {
                match execution.read().await {
                    Ok((stream, data)) => output.write(stream, data).await?,
                    Err(ending) => return Ok(Outcome::from(ending)),
                }
            }
        };
        let both = async {
            tokio::select! {
                Err(outcome) = self.input.feed(&mut input) => Err(outcome),
                ended = relay => ended,
            }
        };
        let (Ok(outcome) | Err(outcome)) = limit.within(both).await;
        execution.close(input).await;
        (output, outcome)
    }
}
