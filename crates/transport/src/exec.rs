//! A command on a host.

use bytes::{Buf, Bytes};
use rustix::process::{Pid, Signal, kill_process};
use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_vt::Size;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin};
use tokio::task::JoinHandle;

use crate::descriptors::explain;
use crate::hooks::Lease;
use crate::local::{self, piped, read_pipe};
use crate::{Connector, Dialogue, Ending, Error, Remote, Traffic, ssh};

/// One of the two outputs of a command. There will never be a third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// The standard input of a command. Dropping it sends the end of the file.
pub struct CommandInput(Sink);

/// A running command.
pub struct Execution(Source);

enum Sink {
    Ssh(ssh::Input),
    Local(Option<ChildStdin>),
}

enum Source {
    Ssh(ssh::Output, JoinHandle<()>),
    Local { child: Child, _lease: Lease },
}

impl Connector {
    /// Has the shell of `host` run `command`.
    pub async fn exec(
        &self,
        host: &Host,
        command: &str,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(Execution, CommandInput), Error> {
        let started = match (host.protocol, host.ssh.openssh.as_deref()) {
            (Protocol::Local, _) => {
                let lease = self.prepare(host, environment, dialogue).await?;
                let argv = ["/bin/sh", "-c", command];
                start_locally(&argv, lease, &host.launch.environment(environment))
            }
            (_, Some([ssh, arguments @ ..])) => {
                let lease = self.prepare(host, environment, dialogue).await?;
                let _way = self.wake_first(host, environment, dialogue).await?;
                let arguments =
                    arguments.iter().map(String::as_str).filter(|argument| *argument != "-t");
                let argv: Vec<_> = [ssh, "-T", "-oClearAllForwardings=yes"]
                    .into_iter()
                    .chain(arguments)
                    .chain([command])
                    .collect();
                start_locally(&argv, lease, &host.launch.environment(environment))
            }
            _ => {
                let remote = self.connect(host, Traffic::Bulk, environment, dialogue).await?;
                return remote.exec(command, None).await;
            }
        };
        let (source, sink) = started.map_err(|error| explain(error).at(&host.name))?;
        Ok((Execution(source), CommandInput(sink)))
    }
}

impl Remote {
    /// Has the host's shell run `command`, on a pty if there is a size.
    pub async fn exec(
        self,
        command: &str,
        pty: Option<Size>,
    ) -> Result<(Execution, CommandInput), Error> {
        let host = self.host.clone();
        let opened = ssh::open_channel(self, pty, Some(command)).await;
        let (output, input, task) = opened.map_err(|error| explain(error).at(&host.name))?;
        Ok((Execution(Source::Ssh(output, task)), CommandInput(Sink::Ssh(input))))
    }
}

fn start_locally(
    argv: &[&str],
    lease: Lease,
    environment: &Environment,
) -> Result<(Source, Sink), Error> {
    let spawned = piped(argv[0], environment).args(&argv[1..]).spawn();
    let mut child =
        spawned.map_err(|cause| Error::other(format!("cannot run {}: {cause}", argv[0])))?;
    let input = Sink::Local(child.stdin.take());
    Ok((Source::Local { child, _lease: lease }, input))
}

impl CommandInput {
    /// Sends all of `data`, or fails because the command no longer reads.
    pub async fn write(&mut self, mut data: Bytes) -> Result<(), Error> {
        match &mut self.0 {
            Sink::Ssh(input) => {
                while !data.is_empty() {
                    data.advance(input.write(&data).await?);
                }
                Ok(())
            }
            Sink::Local(pipe) => pipe
                .as_mut()
                .ok_or_else(Error::ended)?
                .write_all(&data)
                .await
                .map_err(|_| Error::ended()),
        }
    }
}

impl Execution {
    /// That of the program on this machine, such as the system's ssh, while there is one.
    pub fn process_id(&self) -> Option<u32> {
        match &self.0 {
            Source::Ssh(..) => None,
            Source::Local { child, .. } => child.id(),
        }
    }

    /// The next output, or how the command ended once there is no more. Cancel-safe.
    pub async fn read(&mut self) -> Result<(Stream, Bytes), Ending> {
        let child = match &mut self.0 {
            Source::Ssh(output, _) => return output.next_piece().await,
            Source::Local { child, .. } => child,
        };
        tokio::select! {
            Some(data) = read_pipe(&mut child.stdout) => Ok((Stream::Stdout, data)),
            Some(data) = read_pipe(&mut child.stderr) => Ok((Stream::Stderr, data)),
            else => Err(child.wait().await.map_or(Ending::Closed, local::ending)),
        }
    }

    /// Asks a command that still runs to end, and leaves the host. Input that is still open is cut
    /// off after that, so the command does not take what it has got for all.
    pub async fn close(self, input: Option<CommandInput>) {
        match self.0 {
            Source::Ssh(output, task) => {
                drop((output, input));
                let _ = task.await;
            }
            Source::Local { child, _lease } => {
                if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
                    let _ = kill_process(pid, Signal::TERM);
                }
            }
        }
    }
}
