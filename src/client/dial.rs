//! Reaching the server, and starting it if need be.

use std::io::{self, ErrorKind, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use sessmux_core::Caller;

use crate::socket::{Channel, Hello, Place};

/// How long a server may take to start, to end, or to make its socket again.
const PATIENCE: Duration = Duration::from_secs(15);
const RETRY: Duration = Duration::from_millis(10);

/// Returns nothing if no server runs and none is to be started.
pub(super) async fn dial(place: &Place, caller: &Caller, start: bool) -> Result<Option<Channel>> {
    let (path, deadline) = (place.0.display(), Instant::now() + PATIENCE);
    while let Ok(greeted) = tokio::time::timeout_at(deadline.into(), greet(place)).await {
        match greeted {
            Ok((channel, hello)) => return check_version(channel, &hello).map(Some),
            Err(error) if !means_absent(&error) => {
                return Err(error).context(format!("cannot use the socket {path}"));
            }
            Err(_) if Instant::now() > deadline => break,
            Err(_) if place.is_locked() => tokio::time::sleep(RETRY).await,
            Err(_) if start => start_server(place, caller)?,
            Err(_) => return Ok(None),
        }
    }
    bail!(
        "the server at {path} does not answer; it may be stopped, or see {}",
        place.beside("log").display()
    )
}

async fn greet(place: &Place) -> io::Result<(Channel, Hello)> {
    let mut channel = Channel::new(place.connect().await?)?;
    let hello = channel.greet().await?;
    Ok((channel, hello))
}

/// A server that is just ending takes no request, and drops the connection before its hello.
fn means_absent(error: &io::Error) -> bool {
    use ErrorKind::{
        BrokenPipe, ConnectionRefused, ConnectionReset, NotFound, UnexpectedEof, WouldBlock,
    };
    matches!(
        error.kind(),
        NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof | WouldBlock
    )
}

fn check_version(channel: Channel, server: &Hello) -> Result<Channel> {
    let client = Hello::ours();
    ensure!(
        server.protocol == client.protocol,
        "the running server is sessmux {} (protocol {}) and this is {} (protocol {}). Its sessions are untouched: \
         reach them with the matching program, or end them with `kill {}`",
        server.version,
        server.protocol,
        client.version,
        client.protocol,
        channel.peer_pid().map_or("PID".into(), |pid| pid.to_string()),
    );
    Ok(channel)
}

/// Returns once the server listens, which it shows by letting go of its standard error.
fn start_server(place: &Place, caller: &Caller) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("server").arg(&place.0).current_dir("/");
    command.env_clear().envs(crate::headless::environment_for_programs(caller).iter());
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut complaint = String::new();
    if let Some(mut stderr) = spawned.context("cannot start the server")?.stderr {
        stderr.read_to_string(&mut complaint)?;
    }
    ensure!(complaint.is_empty(), "{}", complaint.trim_end().trim_start_matches("sessmux: "));
    Ok(())
}
