//! What every study works with: the connections, the limits and the progress bar.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use parking_lot::Mutex;
use sessmux_inventory::{Agent, AlgorithmList, Host};
use sessmux_secrets::Environment;
use sessmux_transport::{Connector, Dialogue, Remote, Traffic};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::headless;

/// Measuring stops for good after twice the time that was asked for, and this.
const GRACE: Duration = Duration::from_secs(10);
const GOODBYE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) time: Duration,
    /// The most payload in one repeat.
    pub(crate) size: u64,
    pub(crate) repeats: u32,
}

pub(super) struct Lab {
    pub(super) host: Host,
    pub(super) is_built_in: bool,
    pub(super) limits: Limits,
    pub(super) connector: Connector,
    pub(super) environment: Environment,
    pub(super) dialogue: Dialogue,
    bar: ProgressBar,
    /// The first stays to the end, so that the host's hooks run once.
    remotes: Mutex<Vec<Remote>>,
    spent: Mutex<Duration>,
    moved: AtomicU64,
}

impl Lab {
    pub(super) fn new(
        mut host: Host,
        is_built_in: bool,
        limits: Limits,
        environment: &Environment,
    ) -> Self {
        // Measuring needs neither.
        host.ssh.forward_agent = Agent::None;
        host.forwards.clear();
        let bar =
            headless::progress(1, "{bar:24.cyan/dim} {percent:>3}%  {elapsed:>3}  {wide_msg}");
        Self {
            connector: Connector::repeatedly(&host),
            host,
            is_built_in,
            limits,
            environment: environment.clone(),
            dialogue: headless::dialogue(),
            bar,
            remotes: Mutex::default(),
            spent: Mutex::default(),
            moved: AtomicU64::new(0),
        }
    }

    /// The first login, with the host's own settings, as a pane's.
    pub(super) async fn enter(&self) -> Result<Remote> {
        self.connect(&self.host, Traffic::Interactive).await
    }

    /// The host with other settings, for a login after the first.
    pub(super) fn variant(&self, cipher: Option<&str>, compression: bool) -> Host {
        let mut host = self.host.clone();
        (host.ssh.compression, host.wake) = (compression, None);
        if let Some(cipher) = cipher {
            host.ssh.algorithms.ciphers = AlgorithmList::new(cipher);
        }
        host
    }

    pub(super) async fn connect(&self, host: &Host, traffic: Traffic) -> Result<Remote> {
        self.bar.set_message("logging in");
        let remote =
            self.connector.connect(host, traffic, &self.environment, &self.dialogue).await?;
        self.remotes.lock().push(remote.clone());
        Ok(remote)
    }

    /// Ends every connection but the first.
    pub(super) async fn hang_up(&self) {
        let later = {
            let mut remotes = self.remotes.lock();
            let first = remotes.len().min(1);
            remotes.split_off(first)
        };
        disconnect(later).await;
    }

    pub(super) async fn close(&self) {
        self.bar.finish_and_clear();
        let all = std::mem::take(&mut *self.remotes.lock());
        disconnect(all).await;
    }

    /// Divides the time among so many steps, and gives the time for one.
    pub(super) fn plan(&self, steps: u32) -> Duration {
        self.bar.set_length(steps.into());
        self.limits.time / steps
    }

    /// Does one of the planned steps, unless the time has run out. Logins do not count.
    pub(super) async fn step<T>(
        &self,
        what: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.bar.set_message(what.to_owned());
        let (limit, began) = (self.limits.time * 2 + GRACE, Instant::now());
        let left = limit.saturating_sub(*self.spent.lock());
        let outcome = timeout(left, work).await.map_err(|_| {
            let (name, limit) = (&self.host.name, limit.as_secs());
            anyhow!(
                "{name}: stopped after {limit} s, at \"{what}\", since the path is too slow or \
                 has stalled; raise --time, or lower --repeats"
            )
        })?;
        *self.spent.lock() += began.elapsed();
        self.bar.inc(1);
        outcome.map_err(|error| error.context(self.host.name.clone()))
    }

    pub(super) fn skip(&self, steps: u32) {
        self.bar.inc(steps.into());
    }

    pub(super) fn count(&self, payload: u64) {
        self.moved.fetch_add(payload, Ordering::Relaxed);
    }

    /// The time spent on measuring, and the payload of all transfers.
    pub(super) fn cost(&self) -> (Duration, u64) {
        (*self.spent.lock(), self.moved.load(Ordering::Relaxed))
    }
}

async fn disconnect(remotes: Vec<Remote>) {
    let goodbye = |remote: Remote| async move { timeout(GOODBYE, remote.disconnect()).await };
    JoinSet::from_iter(remotes.into_iter().map(goodbye)).join_all().await;
}
