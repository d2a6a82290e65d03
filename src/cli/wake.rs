use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sessmux_core::Caller;
use sessmux_inventory::Host;
use sessmux_transport::Stream;

use crate::fleet::{self, Form, HostOutput, Outcome, Status, Turn};
use crate::headless::{self, Batch};

/// Lets the wait run out first, since it can tell why.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
// Waiting costs little, and a host that is in the queue has not been woken.
#[command(mut_arg("fanout", |fanout| fanout.default_value("512")))]
pub(super) struct Wake {
    /// Names, 'web*', 'web[01-20]', @tag or @group
    #[arg(required = true)]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
    /// Wait until each host's port answers, for up to --timeout or else its wake_timeout
    #[arg(short, long)]
    wait: bool,
    #[command(flatten)]
    options: fleet::Options,
}

struct Job {
    waits: bool,
    batch: Batch,
}

impl Wake {
    pub(super) fn run(self, caller: &Caller) -> Result<ExitCode> {
        let mut hosts = headless::select(caller, &self.hosts, &self.exclude)?;
        for wake in hosts.iter_mut().filter_map(|host| host.wake.as_mut()) {
            wake.timeout = self.options.timeout.unwrap_or(wake.timeout);
        }
        let form = if self.options.json { Form::Json } else { Form::Lines };
        let (outcomes, interrupted) = headless::run(async {
            let job = Arc::new(Job { waits: self.wait, batch: Batch::new(caller, &hosts) });
            fleet::run(hosts, &self.options, form, move |turn| job.clone().run(turn)).await
        })?;
        Ok(interrupted.unwrap_or_else(|| fleet::exit_status(&outcomes)))
    }
}

impl Job {
    async fn run(self: Arc<Self>, Turn { host, mut output, limit }: Turn) -> (HostOutput, Outcome) {
        let work = async {
            let line = self.wake(&host).await?;
            output.write(Stream::Stdout, line.into()).await?;
            Ok(Outcome { status: Status::Ok, exit_code: None, error: None })
        };
        let (Ok(outcome) | Err(outcome)) = limit.extended(GRACE).within(work).await;
        (output, outcome)
    }

    async fn wake(&self, host: &Host) -> Result<String, Outcome> {
        if self.waits {
            let started = std::time::Instant::now();
            let Batch { connector, environment, dialogue } = &self.batch;
            connector.wake(host, environment, dialogue).await?;
            return Ok(format!("up after {:.0}s\n", started.elapsed().as_secs_f32()));
        }
        sessmux_transport::wake(host).await?;
        let sent = host.wake.iter();
        Ok(sent.map(|it| format!("sent {} to {} port {}\n", it.mac, it.address, it.port)).collect())
    }
}
