//! Turns to shake hands, so that many hosts do not all do so at once.

use std::sync::Arc;
use std::time::Duration;

use sessmux_inventory::Host;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep_until};

use super::crowd::{Crowd, Place};
use super::pulse::Pulse;
use super::weak_map::WeakMap;

/// Enough to hide the round trips, and few enough that each ends well within its deadline.
const IN_ALL: usize = 64;
/// A host loses its turn if it has not greeted us this long after it was dialled,
const GREETING: Duration = Duration::from_millis(250);
/// which takes this long to find out,
const GLANCE: Duration = Duration::from_millis(25);
/// or if it later says nothing for this long.
const SILENCE: Duration = Duration::from_secs(1);

/// Limits the handshakes under way. The others wait in order.
pub(super) struct Gate {
    servers: WeakMap<(String, String, u16), Crowd>,
    all: Arc<Semaphore>,
}

/// A place among the handshakes, given up when dropped.
pub(super) struct Turn {
    pub(super) _at_server: Place,
    pub(super) _among_all: Lease,
}

/// A turn among all handshakes. A silent host costs no work, so it goes on without one.
pub(super) struct Lease(AbortHandle);

impl Lease {
    pub(super) fn new(turn: Option<OwnedSemaphorePermit>, pulse: Arc<Pulse>) -> Self {
        let task = tokio::spawn(async move {
            let _turn = turn;
            let mut due =
                (Instant::from(pulse.last_heard()) + GREETING).max(Instant::now() + GLANCE);
            while due > Instant::now() {
                sleep_until(due).await;
                if pulse.received() > 0 {
                    due = Instant::from(pulse.last_heard()) + SILENCE;
                }
            }
        });
        Self(task.abort_handle())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Gate {
    /// The same address is another server from another `vantage`.
    pub(super) fn crowd_at(&self, vantage: String, host: &Host) -> Arc<Crowd> {
        // One ProxyCommand line is likely to take all its hosts through the same bastion.
        let mut commands = host.origins().filter(|(setting, _)| *setting == "ProxyCommand");
        if let Some((_, line)) = commands.next().filter(|_| host.ssh.proxy_command.is_some()) {
            return self.servers.get((line.to_string(), String::new(), 0), Crowd::new);
        }
        self.servers.get((vantage, host.address.to_ascii_lowercase(), host.port), Crowd::new)
    }

    /// Taken after dialling, so that hosts which are down hold up no others.
    pub(super) async fn turn(&self) -> Option<OwnedSemaphorePermit> {
        self.all.clone().acquire_owned().await.ok()
    }
}

impl Default for Gate {
    fn default() -> Self {
        Self { servers: WeakMap::default(), all: Arc::new(Semaphore::new(IN_ALL)) }
    }
}
