//! A ProxyCommand.

use std::ffi::OsStr;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use sessmux_secrets::Environment;
use tokio::io::{AsyncReadExt, join};
use tokio::process::{Child, ChildStderr};
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};

use super::tied::Tied;
use crate::local::piped;
use crate::ssh::Stream;
use crate::{Dialogue, Error, ErrorKind};

/// How many of the last bytes of its stderr are kept.
const COMPLAINT: usize = 2048;
/// How long it may take to end by itself, and again after a hang-up.
const GRACE: Duration = Duration::from_millis(500);
/// What it says before this is shown only in an error.
const PATIENCE: Duration = Duration::from_secs(1);

/// What is known of the running command.
pub(in crate::ssh) struct Process {
    stderr: watch::Receiver<Vec<u8>>,
    status: watch::Receiver<Option<ExitStatus>>,
}

/// The command is ended and reaped when the stream is dropped.
pub(super) fn start(
    command: &str,
    environment: &Environment,
) -> Result<(impl Stream + use<>, Process), Error> {
    let shell = environment.get_os("SHELL").filter(|shell| !shell.is_empty());
    let shell = shell.unwrap_or(OsStr::new("/bin/sh"));
    let folder = Some(environment.folder()).filter(|folder| folder.is_dir());
    let mut child = piped(shell, environment)
        .args(["-c", &format!("exec {command}")])
        .current_dir(folder.unwrap_or(Path::new("/")))
        .spawn()
        .map_err(|cause| {
            let shell = shell.display();
            let message = format!("cannot run {shell} for the ProxyCommand: {cause}; check $SHELL");
            Error::other(message)
        })?;
    let (Some(input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let (in_use, unused) = oneshot::channel::<()>();
    let (said, stderr) = watch::channel(Vec::new());
    let (ended, status) = watch::channel(None);
    tokio::spawn(async move {
        let mut listening = tokio::spawn(listen(errors, said));
        let status = supervise(HungUp(child), unused).await;
        // A process that it left behind may hold the pipe open.
        let _ = timeout(GRACE, &mut listening).await;
        listening.abort();
        ended.send_replace(status);
    });
    Ok((Tied::to(join(output, input), in_use), Process { stderr, status }))
}

async fn listen(mut errors: ChildStderr, said: watch::Sender<Vec<u8>>) {
    let mut buffer = [0; 512];
    while let Ok(count @ 1..) = errors.read(&mut buffer).await {
        said.send_modify(|said| {
            said.extend_from_slice(&buffer[..count]);
            said.drain(..said.len().saturating_sub(COMPLAINT));
        });
    }
}

/// Gets SIGHUP if the program ends first, as it would from ssh.
struct HungUp(Child);

impl HungUp {
    fn signal(&self) {
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process(pid, Signal::HUP);
        }
    }
}

impl Drop for HungUp {
    fn drop(&mut self) {
        self.signal();
    }
}

/// Gives its status, unless it had to be stopped.
async fn supervise(mut child: HungUp, unused: oneshot::Receiver<()>) -> Option<ExitStatus> {
    tokio::select! {
        status = child.0.wait() => return status.ok(),
        () = async { let _ = unused.await; sleep(GRACE).await } => {}
    }
    child.signal();
    if timeout(GRACE, child.0.wait()).await.is_err() {
        let _ = child.0.kill().await;
    }
    None
}

impl Process {
    /// Shows what a slow command says, such as a link to sign in at. It never returns.
    pub(in crate::ssh) async fn narrate<T>(&self, dialogue: &Dialogue) -> T {
        let (mut stderr, mut shown) = (self.stderr.clone(), String::new());
        loop {
            sleep(PATIENCE).await;
            let said = String::from_utf8_lossy(&stderr.borrow_and_update()).into_owned();
            dialogue.notify(said.strip_prefix(&shown).unwrap_or(&said));
            shown = said;
            if stderr.changed().await.is_err() {
                return std::future::pending().await;
            }
        }
    }

    /// Adds the command's side to the error of a handshake, and says whether a busy server may
    /// be the cause. A command that failed for another reason must not run again: it may log in.
    pub(in crate::ssh) async fn explain(mut self, error: Error) -> (Error, bool) {
        let _ = self.status.changed().await;
        let failure = self.status.borrow().filter(|status| !status.success());
        let said = String::from_utf8_lossy(&self.stderr.borrow()).trim().to_owned();
        let busy = failure.is_none() || said.contains("_exchange_identification");
        let said = if said.is_empty() { said } else { format!(" and said \"{said}\"") };
        let message = match failure {
            Some(status) if error.kind() == ErrorKind::Unreachable => {
                format!("the ProxyCommand failed ({status}){said}; try it in a shell")
            }
            _ => format!("{error} (the ProxyCommand ran{said})"),
        };
        (Error::new(error.kind(), message), busy)
    }
}
