//! Scripts on live panes, inside the server.

use std::path::PathBuf;
use std::time::Duration;

use sessmux_core::{Errand, Line, ScriptJob};
use sessmux_transport::Stream;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::realm::{Realm, Shared};
use super::run::{Run, Subject};
use super::{Cause, Failure, Report, Script};
use crate::Context;
use crate::expect::after;
use crate::keys::Keys;
use crate::local::printable;

const OUTPUT_LIMIT: usize = 64 << 20;
/// Once its pane's session has ended, no Ctrl-C there can stop a script.
const AFTER_THE_END: Duration = Duration::from_secs(60);

/// Each script takes one of the runtime's 512 blocking threads, which other work needs too.
static THREADS: Semaphore = Semaphore::const_new(256);

/// Runs the script of a macro on the pane that `keys` drives, and gives what it printed.
pub(crate) async fn run_as_macro(path: PathBuf, keys: Keys) -> Result<String, String> {
    let mut job = ScriptJob::default();
    job.path = path;
    let Report { stdout, stderr, verdict } = run(job, keys).await;
    match verdict {
        Ok(0) => Ok(printable(&(stdout + &stderr))),
        Ok(code) => Err(format!("the script exited with status {code}")),
        Err(failure) => Err(failure.message),
    }
}

/// Serves `sessmux run -t`, and gives a [`Report`] in JSON.
pub(crate) async fn run_on_pane(job: ScriptJob, line: Line, context: Context) -> String {
    let name = job.path.file_name().unwrap_or_default().display();
    let report = match line.drive(Errand::Macro, &format!("script {name}")) {
        Ok(driver) => run(job, Keys::new(line, context, Some(driver))).await,
        Err(why) => refusal(why.into()),
    };
    serde_json::to_string(&report).expect("a report is plain data")
}

fn refusal(why: String) -> Report {
    Report { stdout: String::new(), stderr: String::new(), verdict: Err(why.into()) }
}

async fn run(job: ScriptJob, keys: Keys) -> Report {
    let mut stop = std::pin::pin!(reason_to_stop(job.timeout, &keys));
    let mut run = tokio::select! {
        started = start(job, keys.clone()) => match started {
            Ok(run) => run,
            Err(why) => return refusal(why),
        },
        failure = &mut stop => return Report { verdict: Err(failure), ..refusal(String::new()) },
    };
    let (mut kept, mut is_stopped) = ([Vec::new(), Vec::new()], false);
    let verdict = loop {
        let next = tokio::select! {
            biased;
            failure = &mut stop, if !is_stopped => {
                run.stop(failure);
                is_stopped = true;
                continue;
            }
            next = run.read() => next,
        };
        match next {
            Ok((_, bytes)) if kept[0].len() + kept[1].len() + bytes.len() > OUTPUT_LIMIT => {
                let limit = OUTPUT_LIMIT >> 20;
                break Err(format!("its output is over {limit} MiB; write it to a file").into());
            }
            Ok((stream, bytes)) => kept[usize::from(stream == Stream::Stderr)].extend(bytes),
            Err(verdict) => break verdict,
        }
    };
    let [stdout, stderr] = kept.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Report { stdout, stderr, verdict }
}

/// On a thread of its own, since nothing interrupts a `string.find` that takes hours.
async fn start(job: ScriptJob, mut keys: Keys) -> Result<Run, String> {
    let (turn, config) = (THREADS.acquire().await, keys.context.config.clone());
    let script = tokio::task::spawn_blocking(move || Script::load(&job.path, config.environment()));
    let script = script.await.map_err(|cause| format!("cannot read the script: {cause}"))??;
    let shared = Shared::new(script, job.arguments, true);
    let realm = Realm::new(shared.into(), keys.context, job.debug);
    keys.context = realm.context.clone();
    let (run, work) = Run::new(realm, Subject::Pane(keys));
    tokio::task::spawn_blocking(move || {
        let _turn = turn;
        Handle::current().block_on(work);
    });
    Ok(run)
}

async fn reason_to_stop(timeout: Option<Duration>, keys: &Keys) -> Failure {
    let timeout = timeout.unwrap_or(Duration::MAX);
    let orphaned = async {
        keys.line.ended().await;
        tokio::time::sleep(AFTER_THE_END).await;
    };
    tokio::select! {
        () = tokio::time::sleep_until(after(timeout)) => {
            Failure::new(Cause::Timeout, format!("timed out after {timeout:?}"))
        }
        unstopped = keys.unless_stopped(orphaned) => match unstopped {
            Some(()) => format!("stopped {AFTER_THE_END:?} after its session ended").into(),
            None => String::from("stopped by Ctrl-C").into(),
        },
    }
}
