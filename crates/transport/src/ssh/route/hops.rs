//! The jump hosts in use, with one login to each for all hosts behind it.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;

use super::Hop;
use crate::joint::Joint;
use crate::ssh::identity::Identity;
use crate::ssh::{Client, Party, Seat};
use crate::{Dialogue, Error, Traffic};

/// How long an alternative that failed is tried last.
const SHUNNED: Duration = Duration::from_secs(60);

/// Each host that waits for the hop or runs through it holds this.
pub(in crate::ssh) type HopLogin = Joint<Arc<Hop>>;

#[derive(Default)]
pub(in crate::ssh) struct Hops(Mutex<HashMap<Identity, Entry>>);

#[derive(Default)]
struct Entry {
    login: Weak<HopLogin>,
    /// The same, in a batch.
    kept: Option<Arc<HopLogin>>,
    failed: Option<Instant>,
}

impl Hops {
    /// Picks the least loaded of `alternatives`, and gives its index and the login to it.
    pub(in crate::ssh) fn choose(
        &self,
        client: &Arc<Client>,
        alternatives: &[Arc<Host>],
        party: &Arc<Party>,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Option<(usize, Arc<HopLogin>)> {
        let mut entries = self.0.lock();
        // Sweeping only when full keeps the cost of an insertion constant.
        if entries.len() == entries.capacity() {
            entries.retain(|_, entry| entry.login.strong_count() > 0 || entry.is_shunned());
        }
        let (index, host) = alternatives.iter().enumerate().min_by_key(|(_, host)| {
            let entry = entries.get(&Identity(Arc::clone(host)));
            entry.map_or((false, 0), |entry| (entry.is_shunned(), entry.load()))
        })?;
        let entry = entries.entry(Identity(host.clone())).or_default();
        let usable = entry.login.upgrade().filter(|login| match login.peek() {
            None => true,
            Some(Ok(hop)) => !hop.has_stopped(),
            Some(Err(error)) => client.is_batch() && error.is_refusal(),
        });
        let login = usable.unwrap_or_else(|| {
            Arc::new(Joint::start(dialogue, |dialogue| {
                let seat = party.seat_for_hop(host);
                log_in(client.clone(), host.clone(), seat, environment.clone(), dialogue)
            }))
        });
        entry.login = Arc::downgrade(&login);
        entry.kept = client.is_batch().then(|| login.clone());
        Some((index, login))
    }

    /// Lets go of what a batch has kept. A login under way holds the client, and so this.
    pub(in crate::ssh) fn release(&self) {
        let entries = std::mem::take(&mut *self.0.lock());
        drop(entries);
    }

    fn note(&self, host: &Arc<Host>, failed: bool) {
        if let Some(entry) = self.0.lock().get_mut(&Identity(host.clone())) {
            entry.failed = failed.then(Instant::now);
        }
    }
}

impl Entry {
    fn load(&self) -> usize {
        self.login.strong_count() - usize::from(self.kept.is_some())
    }

    fn is_shunned(&self) -> bool {
        self.failed.is_some_and(|failed| failed.elapsed() < SHUNNED)
    }
}

/// Boxed, because the hop may have hops of its own.
fn log_in(
    client: Arc<Client>,
    host: Arc<Host>,
    seat: Arc<Seat>,
    environment: Environment,
    dialogue: Dialogue,
) -> Pin<Box<dyn Future<Output = Result<Arc<Hop>, Error>> + Send>> {
    Box::pin(async move {
        if host.protocol != Protocol::Ssh || host.ssh.openssh.is_some() {
            let message = "only a host with native SSH can be jumped through; use ProxyCommand";
            return Err(Error::other(message));
        }
        let lease = client.hooks.enter(&host, client.is_batch(), &environment, &dialogue).await;
        let lease = lease.inspect_err(|_| client.hops.note(&host, true))?;
        // Each host behind it has a window of its own, so a large one here delays no Ctrl-C.
        let reached = client.reach(&host, &seat, Traffic::Bulk, &environment, &dialogue).await;
        client.hops.note(&host, reached.is_err());
        let (connection, pulse) = reached?;
        Ok(Arc::new(Hop::new(&host.name, connection, pulse, lease)))
    })
}
