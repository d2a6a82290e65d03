//! Forwarded ports, sockets and agents.

mod agent;
mod inbox;
mod listener;
mod local;
mod pace;
mod relay;
mod remote;
mod socks;

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use sessmux_inventory::Forward;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;

pub(super) use self::inbox::{Inbox, Incoming};
use self::listener::Listeners;
pub(super) use self::pace::Pace;
use crate::{Error, Remote};

/// The most connections that one tunnel carries at once. Further ones wait.
const STREAMS: usize = 1024;
/// Failures beyond this many unread ones are not reported.
const FAILURES: usize = 32;
/// How long it may take to start listening, to reach a target, or to name one in SOCKS.
const PATIENCE: Duration = Duration::from_secs(30);

/// A forward that listens until this is dropped. Connections that it carries by then go on.
pub struct Tunnel {
    forward: Forward,
    failures: mpsc::Receiver<Error>,
    listeners: Option<Listeners>,
    task: JoinHandle<()>,
}

/// What the connections of one tunnel share.
struct Carrier {
    remote: Remote,
    failures: mpsc::Sender<Error>,
    streams: Arc<Semaphore>,
}

impl Remote {
    /// Starts to listen, here or on the host.
    pub async fn forward(&self, forward: &Forward) -> Result<Tunnel, Error> {
        let (sender, failures) = mpsc::channel(FAILURES);
        let streams = Arc::new(Semaphore::new(STREAMS));
        let carrier = Arc::new(Carrier { remote: self.clone(), failures: sender, streams });
        let started = if forward.is_remote {
            remote::start(carrier, forward, failures).await
        } else {
            local::start(carrier, forward, failures).await
        };
        started.map_err(|error| {
            Error::new(error.kind(), format_args!("cannot forward {forward}: {error}"))
                .at(&self.host.name)
        })
    }
}

impl Tunnel {
    /// What it forwards, with the port that was chosen in place of 0.
    pub fn forward(&self) -> &Forward {
        &self.forward
    }

    /// Waits for a connection that could not be carried. Cancelling this loses nothing.
    pub async fn failure(&mut self) -> Error {
        match self.failures.recv().await {
            Some(failure) => failure,
            None => std::future::pending().await,
        }
    }

    /// Stops listening, and waits until the host has stopped too.
    pub async fn close(mut self) {
        self.failures.close();
        let _ = (&mut self.task).await;
    }
}

impl Drop for Tunnel {
    /// The port is free at once, so that the next tunnel can have it.
    fn drop(&mut self) {
        self.listeners.iter().for_each(Listeners::close);
    }
}

impl fmt::Debug for Tunnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tunnel({})", self.forward)
    }
}

impl Carrier {
    fn report(&self, forward: &Forward, why: impl Display) {
        let failure = Error::other(format_args!("{forward}: {why}")).at(&self.remote.host.name);
        let _ = self.failures.try_send(failure);
    }

    /// Waits until the tunnel is closed or dropped, or its connection ends.
    async fn stopped(&self) {
        tokio::select! {
            () = self.failures.closed() => {}
            _ = self.remote.ended() => {}
        }
    }
}
