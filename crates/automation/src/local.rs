//! The local commands of macros and triggers.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use sessmux_inventory::Config;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::sync::Semaphore;

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(600);
const OUTPUT_KEPT: u64 = 64 << 10;
/// A program that it left running may hold the pipes open.
const LAST_WORDS: Duration = Duration::from_millis(100);

/// A macro on 1,000 panes must not start 1,000 programs at once.
static RUNNING: Semaphore = Semaphore::const_new(64);

/// Ends a whole pipeline that is given up on, and not only its shell.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0.and_then(|id| Pid::from_raw(id.cast_signed())) {
            _ = kill_process_group(group, Signal::TERM);
        }
    }
}

/// `/bin/sh`, in the client's folder and with its variables, less those that hold secrets.
pub(crate) fn shell(line: &str, config: &Config) -> Command {
    let (environment, mut command) = (config.environment(), Command::new("/bin/sh"));
    command
        .args(["-c", line])
        .env_clear()
        .envs(environment.iter())
        .current_dir(environment.folder());
    config.secret_variables().iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// Gives the start of what it printed.
pub(crate) async fn run(line: &str, config: &Config, limit: Duration) -> Result<String, String> {
    let _turn = RUNNING.acquire().await;
    let mut command = shell(line, config);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child =
        command.spawn().map_err(|cause| format!("cannot run the local command: {cause}"))?;
    let mut group = Group(child.id());
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let status = {
        let mut read = std::pin::pin!(futures_util::future::maybe_done(async {
            tokio::join!(keep(stdout, &mut output), keep(stderr, &mut errors))
        }));
        let status = tokio::select! {
            status = tokio::time::timeout(limit, child.wait()) => status,
            never = async { read.as_mut().await; std::future::pending().await } => never,
        };
        let status = status.map_err(|_| {
            format!("the local command took over {limit:?}; give its step a timeout")
        })?;
        group.0 = None;
        _ = tokio::time::timeout(LAST_WORDS, read).await;
        status.map_err(|cause| format!("cannot wait for the local command: {cause}"))?
    };
    let text = |bytes| printable(&String::from_utf8_lossy(bytes));
    match text(&errors).trim().lines().last() {
        _ if status.success() => Ok(text(&output)),
        Some(complaint) => Err(format!("the local command failed ({status}): {complaint}")),
        None => Err(format!("the local command failed ({status})")),
    }
}

/// What a program printed, with nothing that could steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "")
}

async fn keep(pipe: Option<impl AsyncRead + Unpin>, kept: &mut Vec<u8>) {
    if let Some(mut pipe) = pipe {
        _ = (&mut pipe).take(OUTPUT_KEPT).read_to_end(kept).await;
        _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
}
