//! The forwards of a pane: its host's own and those added later, across reconnections.

mod claim;
mod kept;

use std::sync::Arc;

use sessmux_inventory::Forward;
use sessmux_transport::{Link, Remote};

use super::Session;
use kept::Kept;

/// The most forwards that can be added to a pane.
const LIMIT: usize = 256;

#[derive(Default)]
pub(super) struct Tunnels {
    remote: Option<Remote>,
    kept: Vec<Arc<Kept>>,
    added: Vec<Forward>,
    /// Those of the host's own that were removed.
    removed: Vec<Forward>,
}

/// Stops a pane's forwards when it is dropped.
pub(super) struct Forwarding<'a>(&'a Session);

impl Drop for Forwarding<'_> {
    fn drop(&mut self) {
        let mut tunnels = self.0.tunnels.lock();
        tunnels.remote = None;
        tunnels.kept.iter().for_each(|kept| drop(kept.stop()));
    }
}

impl Tunnels {
    /// Takes a new connection, whose host may have other forwards than the last one had.
    fn adopt(&mut self, remote: &Remote) -> Vec<Arc<Kept>> {
        let earlier = std::mem::take(&mut self.kept);
        let own = remote.host().forwards.iter().filter(|own| !self.removed.contains(own));
        for forward in own.chain(&self.added) {
            if !self.kept.iter().any(|kept| kept.forward == *forward) {
                let same = earlier.iter().find(|kept| kept.forward == *forward);
                self.kept.push(same.cloned().unwrap_or_else(|| Kept::new(forward)));
            }
        }
        self.remote = Some(remote.clone());
        self.kept.clone()
    }

    fn find(&self, forward: &Forward) -> Option<Arc<Kept>> {
        self.kept.iter().find(|kept| kept.is(forward)).cloned()
    }
}

impl Session {
    /// Fails only for a forward that the host's settings say the pane cannot do without.
    pub(super) async fn start_forwards(
        self: &Arc<Self>,
        link: &Link,
    ) -> Result<Forwarding<'_>, String> {
        let forwarding = Forwarding(self);
        let Some(remote) = &link.remote else { return Ok(forwarding) };
        let (host, all) = (remote.host(), self.tunnels.lock().adopt(remote));
        for kept in all {
            match Box::pin(kept.start(self, remote)).await {
                Ok(Some(bound)) if bound != kept.forward => {
                    self.note(&format!("Forwarding {bound}"));
                }
                Ok(_) => {}
                Err(why)
                    if host.ssh.exit_on_forward_failure
                        && host.forwards.contains(&kept.forward) =>
                {
                    return Err(why);
                }
                Err(why) => self.warn_of_forward(&why),
            }
        }
        Ok(forwarding)
    }

    /// Adds all of them or none, and gives each with the port that it got.
    pub(crate) async fn add_forwards(
        self: &Arc<Self>,
        forwards: &[Forward],
    ) -> Result<Vec<Forward>, String> {
        let remote = self.tunnels.lock().remote.clone();
        let remote = remote.ok_or_else(|| {
            format!("pane {} has no SSH connection; `sessmux panes` shows its state", self.id)
        })?;
        // Until they are the pane's, they stop when they are dropped.
        let (mut started, mut bound) = (Vec::new(), Vec::new());
        for forward in forwards {
            let known = self.tunnels.lock().find(forward);
            let known = known
                .or_else(|| started.iter().find(|kept: &&Arc<Kept>| kept.is(forward)).cloned());
            if let Some(listening) = known.and_then(|kept| kept.listening()) {
                bound.push(listening);
                continue;
            }
            let kept = Kept::new(forward);
            bound.push(kept.start(self, &remote).await?.unwrap_or_else(|| forward.clone()));
            started.push(kept);
        }
        let mut tunnels = self.tunnels.lock();
        if !tunnels.remote.as_ref().is_some_and(|now| std::ptr::eq(now.host(), remote.host())) {
            return Err(format!("{}: the connection has ended; try again", self.label));
        }
        if tunnels.added.len() + started.len() > LIMIT {
            return Err(format!("a pane takes up to {LIMIT} forwards; remove some"));
        }
        for kept in started {
            tunnels.kept.retain(|other| other.forward != kept.forward);
            tunnels.added.retain(|other| *other != kept.forward);
            tunnels.added.push(kept.forward.clone());
            tunnels.kept.push(kept);
        }
        Ok(bound)
    }

    /// Removes all of them or none. They do not come back with a reconnection.
    pub(crate) async fn remove_forwards(&self, forwards: &[Forward]) -> Result<(), String> {
        let tasks: Vec<_> = {
            let mut tunnels = self.tunnels.lock();
            let find = |forward| {
                tunnels.find(forward).ok_or_else(|| {
                    format!(
                        "pane {0} has no forward {forward}; `sessmux tunnel -t {0}` lists them",
                        self.id
                    )
                })
            };
            let found = forwards.iter().map(find).collect::<Result<Vec<_>, _>>()?;
            for Kept { forward, .. } in found.iter().map(Arc::as_ref) {
                tunnels.kept.retain(|other| other.forward != *forward);
                tunnels.added.retain(|other| other != forward);
            }
            let origin = self.origin();
            let own = origin.source.host().map_or(&[][..], |host| &host.forwards);
            for forward in own.iter().filter(|own| found.iter().any(|kept| kept.forward == **own)) {
                if !tunnels.removed.contains(forward) {
                    tunnels.removed.push(forward.clone());
                }
            }
            found.iter().filter_map(|kept| kept.stop()).collect()
        };
        for task in tasks {
            _ = task.await;
        }
        Ok(())
    }

    /// A line for each forward: what it is, a tab, and how it fares.
    pub(crate) fn list_forwards(&self) -> String {
        self.tunnels.lock().kept.iter().map(|kept| kept.describe() + "\n").collect()
    }

    fn warn_of_forward(&self, why: &str) {
        self.say("\x1b[33m", why);
    }
}
