//! The local commands before and after a connection.
//!
//! Whatever uses a connection holds a [`Lease`]. The first lease on a host's hooks runs `before`,
//! and dropping the last one runs `after`, so no way of ending a session can miss it.

mod ask;
mod life;
mod pending;
mod process;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sessmux_inventory::{Answers, Hooks, Host};
use sessmux_secrets::Environment;
use tokio::sync::{oneshot, watch};

pub(crate) use self::ask::{fill, shown};
use self::life::Life;
pub use self::pending::{finish_hooks, hooks_idle};
pub(crate) use self::process::run;
use crate::dialogue::Afterword;
use crate::joint::Joint;
use crate::{Dialogue, Error, Link};

/// How long `after` waits for a local program that was hung up on.
const LAST_BREATH: Duration = Duration::from_secs(2);

/// The hooks that are in force.
#[derive(Default)]
pub(crate) struct Stays {
    entries: Mutex<HashMap<Arc<Hooks>, Entry>>,
    /// Those that a batch will need again.
    kept: Mutex<HashMap<Arc<Hooks>, Arc<Claim>>>,
}

struct Entry {
    claim: Weak<Claim>,
    /// Closed once its `after` has run.
    done: watch::Receiver<()>,
}

/// The time from one `before` to its `after`.
struct Stay {
    ready: Joint<Answers>,
    /// Closing it ends the stay. It holds the way to whoever left last.
    leaver: watch::Sender<Afterword>,
}

/// Lets others join a stay. One that lasts only until a program has ended takes nobody new, or a
/// quick reconnection would skip `after` and `before`.
struct Claim(Arc<Stay>);

/// Keeps `after` from running.
#[derive(Default)]
pub(crate) struct Lease {
    held: Option<(Arc<Stay>, Afterword)>,
    claim: Option<Arc<Claim>>,
    /// What the user told the hooks.
    pub(crate) answers: Answers,
}

impl Stays {
    /// Runs `before`, unless it is in force already. With `keeps`, the stay lasts until
    /// [`release`](Self::release), and a failure is not tried again.
    pub(crate) async fn enter(
        &self,
        host: &Host,
        keeps: bool,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Lease, Error> {
        let Some(hooks) = &host.launch.hooks else { return Ok(Lease::default()) };
        let stage = (!hooks.before.is_empty()).then(|| dialogue.stage(&host.name, "before"));
        let claim = {
            let mut entries = self.entries.lock();
            // Sweeping only when full keeps the cost of an insertion constant.
            if entries.len() == entries.capacity() {
                entries.retain(|_, entry| entry.done.has_changed().is_ok());
            }
            let entry = entries.get(hooks);
            let current = entry.and_then(|entry| entry.claim.upgrade());
            match current.filter(|claim| keeps || !matches!(claim.0.ready.peek(), Some(Err(_)))) {
                Some(claim) => claim,
                None => {
                    let earlier = entry.map(|entry| entry.done.clone());
                    let (stay, done) = Stay::begin(host, hooks, earlier, environment, dialogue)?;
                    let claim = Arc::new(Claim(stay));
                    entries.insert(hooks.clone(), Entry { claim: Arc::downgrade(&claim), done });
                    claim
                }
            }
        };
        if keeps {
            self.kept.lock().insert(hooks.clone(), claim.clone());
        }
        let stay = claim.0.clone();
        let held = Some((stay.clone(), dialogue.afterword()));
        let mut lease = Lease { held, claim: Some(claim), answers: Answers::new() };
        lease.answers = stay.ready.wait(dialogue).await?;
        stage.into_iter().for_each(|stage| stage.done(|| "succeeded"));
        Ok(lease)
    }

    pub(crate) fn release(&self) {
        self.kept.lock().clear();
    }
}

impl Stay {
    fn begin(
        host: &Host,
        hooks: &Arc<Hooks>,
        earlier: Option<watch::Receiver<()>>,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(Arc<Self>, watch::Receiver<()>), Error> {
        let runtime = pending::runtime()?;
        let (leaver, left) = watch::channel(dialogue.afterword());
        let (finished, done) = watch::channel(());
        let life = Life {
            name: host.name.clone(),
            hooks: hooks.clone(),
            environment: host.launch.environment(environment),
            earlier,
            left,
            _finished: finished,
            _pending: pending::Pending::new(hooks),
        };
        let ready = Joint::start(dialogue, |dialogue| {
            let (report, outcome) = oneshot::channel();
            runtime.spawn(life.run(dialogue, report));
            async {
                let stopped = |_| Err(Error::other("`before` was interrupted"));
                outcome.await.unwrap_or_else(stopped)
            }
        });
        Ok((Arc::new(Self { ready, leaver }), done))
    }
}

impl Lease {
    /// Makes it last as long as the link, and as the link's program takes to end.
    pub(crate) fn attach(mut self, link: Link) -> Link {
        let Some(Ok(runtime)) = self.held.as_ref().map(|_| pending::runtime()) else { return link };
        let Some(mut process) = link.process.clone() else { return link.guarded(Box::new(self)) };
        let (guard, dropped) = oneshot::channel::<()>();
        let guard = (guard, self.claim.take());
        runtime.spawn(async move {
            _ = dropped.await;
            _ = tokio::time::timeout(LAST_BREATH, process.exited()).await;
            drop(self);
        });
        link.guarded(Box::new(guard))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((stay, afterword)) = self.held.take() {
            stay.leaver.send_replace(afterword);
        }
    }
}
