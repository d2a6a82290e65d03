//! Running a script with no server.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use sessmux_automation::{Cause, Failure, Runner, Script};
use sessmux_core::Caller;
use sessmux_inventory::Host;
use tokio::runtime::Handle;

use super::{Run, outcome};
use crate::fleet::{self, HostOutput, Outcome, Status, Turn};
use crate::headless;

const NUDGE: Duration = Duration::from_millis(100);
/// After a stop, how long a reader that is not reading may hold the report up.
const LAST_WORDS: Duration = Duration::from_secs(4);

/// Scripts and their sessions share one runtime, and timeouts and signals have another. So those
/// are heard even while every script is in a call that cannot be interrupted.
pub(super) fn run(
    command: &Run,
    script: Script,
    caller: &Caller,
) -> Result<(Vec<Outcome>, Option<ExitCode>)> {
    let has_hosts = !command.hosts.is_empty();
    let hosts = match has_hosts {
        true => headless::select(caller, &command.hosts, &command.exclude)?,
        false => vec![Host::new("")],
    };
    let form = command.form(!has_hosts || headless::is_one_name(&command.hosts));
    let config = caller.load_config()?;
    // A spare worker only gets woken for nothing, in each round trip.
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(hosts.len());
    let scripts =
        tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    sessmux_core::warn_of_logs(|warning| crate::report::warnings(&[warning.into()]));
    let result = headless::run(async {
        let runner = Runner::new(script, command.arguments.clone(), config, headless::dialogue())
            .on(&hosts)
            .debug(command.debug)
            .sharing_terminal(|| Box::new(headless::Hidden::new()));
        let scripts = scripts.handle().clone();
        tokio::spawn(nudge(scripts.clone()));
        let job = move |turn: Turn| {
            let _inside = scripts.enter();
            follow(runner.start(has_hosts.then(|| turn.host.clone())), turn)
        };
        fleet::run(hosts, &command.options, form, job).await
    });
    scripts.shutdown_background();
    if !sessmux_core::finish_logs() {
        crate::report::warnings(&["the end of a log could not be written in time".into()]);
    }
    result
}

/// While one worker is stuck, the others may sleep with nobody watching for I/O. This wakes one.
async fn nudge(runtime: Handle) {
    loop {
        tokio::time::sleep(NUDGE).await;
        runtime.spawn(async {});
    }
}

async fn follow(mut run: sessmux_automation::Run, turn: Turn) -> (HostOutput, Outcome) {
    let Turn { mut output, limit, .. } = turn;
    let stop = match limit.within(relay(&mut run, &mut output)).await {
        Ok(outcome) => return (output, outcome),
        Err(stop) => stop,
    };
    let cause = if stop.status == Status::Timeout { Cause::Timeout } else { Cause::Other };
    run.stop(Failure::new(cause, stop.error.clone().unwrap_or_default()));
    let rest = async {
        loop {
            if let Ok(outcome) = relay(&mut run, &mut output).await {
                return outcome;
            }
        }
    };
    let outcome = match tokio::time::timeout(LAST_WORDS, rest).await {
        Ok(outcome) if outcome.status != Status::Ok => outcome,
        _ => stop,
    };
    (output, outcome)
}

async fn relay(
    run: &mut sessmux_automation::Run,
    output: &mut HostOutput,
) -> Result<Outcome, Outcome> {
    loop {
        match run.read().await {
            Ok((stream, bytes)) => output.write(stream, bytes).await?,
            Err(verdict) => return Ok(outcome(verdict)),
        }
    }
}
