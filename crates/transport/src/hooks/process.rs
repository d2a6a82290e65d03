//! Runs a local command with no terminal, within limits of time and output.

use std::io;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use sessmux_secrets::Environment;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{Ending, local};

/// How much of the end of the output is kept.
const KEPT: usize = 32 << 10;
/// How much of it is passed on at a time, and how often.
const SHOWN: usize = 4 << 10;
const SHOW_EVERY: Duration = Duration::from_millis(200);
/// An unfinished line is shown after this much silence, since it may be a prompt.
const STALLED: Duration = Duration::from_secs(1);
/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(25);

pub(crate) struct Ran {
    pub(crate) end: End,
    /// The end of both its outputs, as they were written.
    pub(crate) output: String,
}

pub(crate) enum End {
    Exited(Ending),
    TimedOut(Duration),
    Stopped,
    /// It never started, for this reason.
    Failed(String),
}

impl Ran {
    pub(crate) fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(Ending::Exited(0)))
    }
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    unshown: usize,
}

/// Ends the command and its children after `limit`, or at `stop`. What a command that has ended by
/// itself leaves behind, such as a VPN's daemon, runs on.
pub(crate) async fn run(
    argv: &[String],
    environment: &Environment,
    limit: Duration,
    stop: impl Future<Output = ()>,
    mut show: impl FnMut(&str),
) -> Ran {
    let (mut child, mut output) = match start(argv, environment) {
        Ok(started) => started,
        Err(cause) => return Ran { end: End::Failed(cause.to_string()), output: String::new() },
    };
    let (mut tail, mut buffer, mut is_open) = (Tail::default(), vec![0; 8 << 10], true);
    let (mut stop, mut expiry) = (pin!(stop), pin!(sleep(limit)));
    let (mut show_at, mut heard_at) = (None, Instant::now());
    let end = loop {
        tokio::select! {
            biased;
            status = child.wait() => break End::Exited(status.map_or(Ending::Closed, local::ending)),
            () = &mut stop => break End::Stopped,
            () = &mut expiry => break End::TimedOut(limit),
            () = sleep_until(show_at.unwrap_or_else(Instant::now)), if show_at.is_some() => {
                show_at = None;
                tail.show(false, &mut show);
            }
            () = sleep_until(heard_at + STALLED), if tail.unshown > 0 => tail.show(true, &mut show),
            read = output.read(&mut buffer), if is_open => {
                let count = read.unwrap_or(0);
                is_open = count > 0;
                tail.push(&buffer[..count]);
                heard_at = Instant::now();
                show_at.get_or_insert(heard_at + SHOW_EVERY);
            }
        }
    };
    if let Some(group) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        _ = kill_process_group(group, Signal::TERM);
        // A shell ends at once, while the program that it started may still be cleaning up.
        let all_ended = async {
            _ = child.wait().await;
            while test_kill_process_group(group).is_ok() {
                sleep(GLANCE).await;
            }
        };
        _ = timeout(GRACE, all_ended).await;
        _ = kill_process_group(group, Signal::KILL);
    }
    // Asks the kernel itself, and for no more than a pipe holds, since a daemon may write on.
    for _ in 0..16 {
        let Ok(count @ 1..) = rustix::io::read(&output, &mut buffer[..]) else { break };
        tail.push(&buffer[..count]);
    }
    // A closed pipe would kill that daemon at its next line.
    tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
    tail.show(true, &mut show);
    Ran { end, output: text(&tail.bytes) }
}

fn start(argv: &[String], environment: &Environment) -> io::Result<(Child, pipe::Receiver)> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let folder = environment.folder();
    if !folder.is_dir() {
        return Err(io::Error::other(format!("the folder {} is gone", folder.display())));
    }
    let (reader, writer) = io::pipe()?;
    let reader = pipe::Receiver::from_owned_fd(reader.into())?;
    let mut command = Command::new(program);
    command.args(arguments).env_clear().envs(environment.iter()).current_dir(folder);
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    Ok((local::start_detached(&mut command)?, reader))
}

impl Tail {
    fn push(&mut self, data: &[u8]) {
        self.bytes.extend(data);
        self.bytes.drain(..self.bytes.len().saturating_sub(KEPT));
        self.unshown = (self.unshown + data.len()).min(SHOWN);
    }

    /// Passes on whole lines, and `with_rest` an unfinished one too.
    fn show(&mut self, with_rest: bool, show: &mut impl FnMut(&str)) {
        let new = &self.bytes[self.bytes.len() - self.unshown..];
        let whole = new.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let length = if with_rest { new.len() } else { whole };
        if length > 0 {
            show(&text(&new[..length]));
            self.unshown -= length;
        }
    }
}

/// Leaves colour sequences out whole; dropping only the escape would leave `[31m` behind. Of a
/// line that was redrawn, as a progress meter is, only the last state is kept.
fn text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let rest = pieces.map(|it| it.split_once(|c| ('@'..='~').contains(&c)).map_or("", |it| it.1));
    let text = String::from_iter(first.into_iter().chain(rest));
    let lines = text.split('\n').map(|line| line.rsplit('\r').find(|it| !it.is_empty()));
    Vec::from_iter(lines.map(Option::unwrap_or_default)).join("\n")
}
