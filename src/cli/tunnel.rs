//! `tunnel HOST`: forwards in the foreground. Core has its options, and its form for panes.

use std::convert::Infallible;
use std::pin::pin;
use std::process::ExitCode;
use std::task::Poll;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use sessmux_core::{Caller, Error};
use sessmux_inventory::{Endpoint, Forward, Host};
use sessmux_transport::{Connector, Dialogue, ErrorKind, Remote, Traffic, Tunnel};

use crate::{headless, report};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long saying goodbye may take.
const GRACE: Duration = Duration::from_secs(2);

struct Foreground<'a> {
    caller: &'a Caller,
    host: Host,
    /// With the ports that were chosen, which a new connection keeps.
    forwards: Vec<Forward>,
    connector: Connector,
    dialogue: Dialogue,
    remote: Option<Remote>,
    tunnels: Vec<Tunnel>,
}

/// Why the forwards are down.
struct Setback {
    why: String,
    may_pass: bool,
}

pub(super) fn run(caller: &Caller, name: &str, given: Vec<Forward>) -> Result<ExitCode> {
    let host = headless::one(caller, name)?;
    // Those on the command line come first, so that a script knows which port is which.
    let mut forwards: Vec<Forward> = Vec::new();
    for forward in given.into_iter().chain(host.forwards.iter().cloned()) {
        if !forwards.contains(&forward) {
            forwards.push(forward);
        }
    }
    if forwards.is_empty() {
        bail!(Error::Usage(format!("{} has no forwards; give some with -L, -R or -D", host.name)));
    }
    headless::run(async {
        let (connector, dialogue) = (Connector::new(), headless::dialogue());
        let mut foreground = Foreground {
            caller,
            host,
            forwards,
            connector,
            dialogue,
            remote: None,
            tunnels: vec![],
        };
        let ending = tokio::select! {
            biased;
            status = headless::interrupted() => Ok(status),
            Err(error) = foreground.stay_up() => Err(error),
        };
        foreground.hang_up().await;
        ending
    })
}

impl Foreground<'_> {
    async fn stay_up(&mut self) -> Result<Infallible> {
        let (mut was_up, mut pause) = (false, FIRST_PAUSE);
        loop {
            let setback = match self.set_up().await? {
                Ok(remote) => {
                    let since = Instant::now();
                    let why = self.watch(&remote).await;
                    // A link that drops as soon as it is up earns no fresh start.
                    if since.elapsed() > LONGEST_PAUSE {
                        pause = FIRST_PAUSE;
                    }
                    was_up = true;
                    Setback { why, may_pass: true }
                }
                Err(setback) => setback,
            };
            if !(self.host.reconnect && was_up && setback.may_pass) {
                bail!(setback.why);
            }
            self.hang_up().await;
            report::note(&format!("sessmux: {}; trying again in {pause:?}", setback.why));
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Nothing is announced until everything listens.
    async fn set_up(&mut self) -> Result<Result<Remote, Setback>> {
        let environment = self.caller.environment();
        let connected =
            self.connector.connect(&self.host, Traffic::Bulk, environment, &self.dialogue).await;
        let remote = match connected {
            Ok(remote) => self.remote.insert(remote).clone(),
            Err(error) => {
                let may_pass = matches!(error.kind(), ErrorKind::Unreachable | ErrorKind::Timeout);
                return Ok(Err(Setback { why: error.to_string(), may_pass }));
            }
        };
        for forward in &self.forwards {
            match remote.forward(forward).await {
                Ok(tunnel) => self.tunnels.push(tunnel),
                // The host holds a port until it notices that the last connection is dead.
                Err(error) => {
                    return Ok(Err(Setback {
                        why: error.to_string(),
                        may_pass: forward.is_remote,
                    }));
                }
            }
        }
        for (asked, tunnel) in self.forwards.iter_mut().zip(&self.tunnels) {
            let bound = tunnel.forward();
            report::note(&format!("{}: {}", self.host.name, describe(bound)));
            if let (Endpoint::Tcp(_, 0), Endpoint::Tcp(_, port)) = (&asked.listen, &bound.listen) {
                report::result(&format!("{port}\n"))?;
            }
            asked.clone_from(bound);
        }
        Ok(Ok(remote))
    }

    /// Reports connections that fail, until the link is lost.
    async fn watch(&mut self, remote: &Remote) -> String {
        loop {
            let failure = std::future::poll_fn(|context| {
                let mut polls =
                    self.tunnels.iter_mut().map(|tunnel| pin!(tunnel.failure()).poll(context));
                polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
            });
            tokio::select! {
                why = remote.ended() => return format!("{}: connection lost: {why}", self.host.name),
                failure = failure => report::warnings(&[failure.to_string()]),
            }
        }
    }

    async fn hang_up(&mut self) {
        let (tunnels, remote) = (std::mem::take(&mut self.tunnels), self.remote.take());
        let goodbye = async {
            for tunnel in tunnels {
                tunnel.close().await;
            }
            if let Some(remote) = remote {
                remote.disconnect().await;
            }
        };
        _ = tokio::time::timeout(GRACE, goodbye).await;
    }
}

fn describe(forward: &Forward) -> String {
    let (near, far) =
        if forward.is_remote { ("on the host", "here") } else { ("here", "the host") };
    let target = forward.target.as_ref().map_or("SOCKS".into(), |target| format!("to {target}"));
    format!("listening {near} at {}, {target} from {far}", forward.listen)
}
