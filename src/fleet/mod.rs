//! Running one job on many hosts, and reporting on each.

mod limit;
mod outcome;
mod output;
mod printer;
mod tally;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sessmux_core::Rollout;
use sessmux_inventory::Host;
use tokio::sync::watch;

use limit::Limit;
pub(crate) use outcome::{Outcome, Status};
pub(crate) use output::{Form, HostOutput};
use printer::Printer;
use tally::Tally;

use crate::headless;

/// After Ctrl-C, how long a reader that is not reading may hold the exit up.
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many hosts run at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
    fanout: u32,
    /// Give up on a host after this many seconds, connecting included; or a time such as 5m
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub(crate) timeout: Option<Duration>,
    /// Print one JSON object a line, for each host
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    rollout: Rollout,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = number.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a time above zero, such as 2.5 or 10m")
}

/// What a job gets for its host.
pub(crate) struct Turn {
    pub(crate) host: Host,
    pub(crate) output: HostOutput,
    pub(crate) limit: Limit,
}

/// Runs `job` for each host. Returns the outcomes, and the exit status if it was interrupted.
pub(crate) async fn run<F>(
    hosts: Vec<Host>,
    options: &Options,
    form: Form,
    job: impl Fn(Turn) -> F + Send + Sync + 'static,
) -> anyhow::Result<(Vec<Outcome>, Option<ExitCode>)>
where
    F: Future<Output = (HostOutput, Outcome)> + Send + 'static,
{
    let (printer, job) = (Printer::start(), Arc::new(job));
    let (interrupt, interrupted) = watch::channel(false);
    let mut tally = Tally::new(hosts.len(), form, &printer);
    let mut signal = std::pin::pin!(async {
        tokio::select! {
            status = headless::interrupted() => status,
            // As if by SIGPIPE.
            () = printer.closed() => ExitCode::from(141),
        }
    });
    let (mut status, mut skipped) = (None, Vec::new());
    for (wave, is_canary) in options.rollout.waves(hosts) {
        if status.is_some()
            || !skipped.is_empty()
            || options.rollout.must_stop(tally.failed.len(), tally.canary_failed)
        {
            skipped.extend(wave);
            continue;
        }
        let (job, printer, interrupted, timeout) =
            (job.clone(), printer.clone(), interrupted.clone(), options.timeout);
        let mut jobs = sessmux_core::fan_out(wave, options.fanout as usize, move |host| {
            let (started, output) =
                (Instant::now(), HostOutput::new(&host.name, form, printer.clone()));
            let done = job(Turn {
                host,
                output,
                limit: Limit { timeout, started, interrupted: interrupted.clone() },
            });
            async move { (done.await, started.elapsed()) }
        });
        loop {
            tokio::select! {
                biased;
                signalled = &mut signal, if status.is_none() => status = Some(signalled),
                done = jobs.next() => {
                    let Some(((output, outcome), time)) = done else { break };
                    tally.canary_failed |= is_canary && outcome.status != Status::Ok;
                    if status.is_some() {
                        _ = tokio::time::timeout(LAST_WORDS, tally.add(output, outcome, time)).await;
                    } else {
                        // A reader that has stopped must not keep Ctrl-C from being heard.
                        tokio::select! {
                            biased;
                            () = tally.add(output, outcome, time) => {}
                            signalled = &mut signal => status = Some(signalled),
                        }
                    }
                }
            }
            interrupt.send_replace(status.is_some());
            if status.is_some()
                || options.rollout.must_stop(tally.failed.len(), tally.canary_failed)
            {
                skipped.extend(jobs.stop());
            }
        }
    }
    let finish = tally.finish(&skipped);
    let outcomes = match status {
        Some(_) => tokio::time::timeout(LAST_WORDS, finish).await.unwrap_or(Ok(Vec::new()))?,
        None => tokio::select! {
            biased;
            outcomes = finish => outcomes?,
            signalled = &mut signal => return Ok((Vec::new(), Some(signalled))),
        },
    };
    Ok((outcomes, status))
}

/// The status of a run in which every host counts the same.
pub(crate) fn exit_status(outcomes: &[Outcome]) -> ExitCode {
    ExitCode::from(u8::from(outcomes.iter().any(|outcome| outcome.status != Status::Ok)))
}
