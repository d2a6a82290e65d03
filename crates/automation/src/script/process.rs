//! The shell commands of `os.execute` and `io.popen`.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Pid, Signal, kill_process_group};
use sessmux_transport::Stream;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::task::JoinHandle;

use super::outlet::Outlet;
use super::realm::Realm;
use super::stdin::PIECE;
use crate::local;

/// A program that it left running may hold the pipes open.
const LAST_WORDS: Duration = Duration::from_millis(100);

/// Which end of the command the script holds. The rest of its output is the script's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pipe {
    None,
    Read,
    Write,
}

/// Dropping it before its end kills its whole pipeline.
pub(super) struct Process {
    child: Child,
    relays: Vec<JoinHandle<()>>,
}

impl Process {
    pub(super) fn start(realm: &Realm, line: &str, pipe: Pipe) -> Result<Self, String> {
        let mut command = local::shell(line, &realm.context.config);
        command.env_clear().envs(realm.environment_for_programs().iter()).process_group(0);
        command.stdin(if pipe == Pipe::Write { Stdio::piped() } else { Stdio::null() });
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| format!("cannot run the command: {cause}"))?;
        let stdout = child.stdout.take_if(|_| pipe != Pipe::Read);
        let relays = [
            stdout.map(|it| tokio::spawn(relay(it, Stream::Stdout, realm.outlet.clone()))),
            child
                .stderr
                .take()
                .map(|it| tokio::spawn(relay(it, Stream::Stderr, realm.outlet.clone()))),
        ];
        Ok(Self { child, relays: relays.into_iter().flatten().collect() })
    }

    /// Gives nothing at the end.
    pub(super) async fn read(&mut self) -> Result<Vec<u8>, String> {
        let mut piece = Vec::with_capacity(PIECE);
        let stdout = self.child.stdout.as_mut().ok_or("the pipe is not open for reading")?;
        stdout.read_buf(&mut piece).await.map_err(|cause| format!("cannot read: {cause}"))?;
        Ok(piece)
    }

    /// Gives why, if the command takes no more.
    pub(super) async fn write(&mut self, bytes: &[u8]) -> Result<Option<String>, String> {
        let stdin = self.child.stdin.as_mut().ok_or("the pipe is not open for writing")?;
        Ok(stdin.write_all(bytes).await.err().map(|cause| cause.to_string()))
    }

    /// Gives what Lua's own functions do: success, `exit` or `signal`, and its number.
    pub(super) async fn finish(
        &mut self,
        outlet: &Outlet,
    ) -> Result<(Option<bool>, &'static str, i32), String> {
        self.child.stdout = None;
        let status = self.child.wait().await;
        let status = status.map_err(|cause| format!("cannot wait for the command: {cause}"))?;
        outlet.emptied().await;
        _ = tokio::time::timeout(LAST_WORDS, join_all(self.relays.drain(..))).await;
        Ok(match status.code() {
            Some(code) => ((code == 0).then_some(true), "exit", code),
            None => (None, "signal", status.signal().unwrap_or_default()),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}

async fn relay(mut pipe: impl AsyncRead + Unpin, stream: Stream, outlet: Arc<Outlet>) {
    let mut piece = Vec::with_capacity(PIECE);
    while let Ok(1..) = pipe.read_buf(&mut piece).await {
        if outlet.write(stream, &piece) {
            outlet.emptied().await;
        }
        piece.clear();
    }
}
