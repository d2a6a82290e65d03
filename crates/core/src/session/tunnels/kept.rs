//! One forward of a pane, and the task that keeps it listening.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sessmux_inventory::Forward;
use sessmux_transport::{Remote, Tunnel};
use tokio::sync::{OwnedMutexGuard, oneshot};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::claim::Claim;
use crate::Session;

/// The pauses, in milliseconds, while a host lets go of a port that a closed connection had.
const HANDOVER: [u64; 5] = [50, 100, 250, 600, 1500];
/// How often to ask for a port that a host still holds for a dead connection.
const RETRY: Duration = Duration::from_secs(30);

/// Dropping it stops it.
pub(super) struct Kept {
    pub(super) forward: Forward,
    status: Arc<Mutex<Status>>,
    task: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Status {
    state: State,
    /// What it listened on last.
    bound: Option<Forward>,
    /// How many connections failed, and why the last one did.
    failures: Option<(u64, String)>,
}

#[derive(Default)]
enum State {
    #[default]
    Stopped,
    Listening,
    WithSibling,
    Failed(String),
}

/// What it listens on, or `None` if another pane does so for it.
type Outcome = Result<Option<Forward>, String>;

struct Keeper {
    forward: Forward,
    status: Arc<Mutex<Status>>,
    remote: Remote,
    session: Weak<Session>,
}

impl Kept {
    pub(super) fn new(forward: &Forward) -> Arc<Self> {
        Arc::new(Self { forward: forward.clone(), status: Arc::default(), task: Mutex::default() })
    }

    /// Whether this is it, as it was asked for or as it is listed.
    pub(super) fn is(&self, forward: &Forward) -> bool {
        self.forward == *forward || self.status.lock().bound.as_ref() == Some(forward)
    }

    pub(super) fn listening(&self) -> Option<Forward> {
        let status = self.status.lock();
        status.bound.clone().filter(|_| matches!(status.state, State::Listening))
    }

    /// Gives the outcome of the first try.
    pub(super) async fn start(&self, session: &Arc<Session>, remote: &Remote) -> Outcome {
        let keeper = Keeper {
            forward: self.forward.clone(),
            status: self.status.clone(),
            remote: remote.clone(),
            session: Arc::downgrade(session),
        };
        let (tell, outcome) = oneshot::channel();
        *self.task.lock() = Some(tokio::spawn(keeper.run(tell)));
        outcome.await.unwrap_or(Ok(None))
    }

    /// Gives the task, which ends once the port is free.
    pub(super) fn stop(&self) -> Option<JoinHandle<()>> {
        let task = self.task.lock().take().inspect(JoinHandle::abort);
        self.status.lock().state = State::Stopped;
        task
    }

    pub(super) fn describe(&self) -> String {
        let status = self.status.lock();
        let forward = status.bound.as_ref().unwrap_or(&self.forward);
        match (&status.state, &status.failures) {
            (State::Listening, None) => format!("{forward}\tlistening"),
            (State::Listening, Some((count, last))) => {
                format!("{forward}\tlistening; failed connections: {count}, the last: {last}")
            }
            (State::Stopped, _) => format!("{forward}\tnot connected"),
            (State::WithSibling, _) => format!("{forward}\theld by another pane"),
            (State::Failed(why), _) => format!("{forward}\tfailed: {why}"),
        }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Keeper {
    async fn run(self, tell: oneshot::Sender<Outcome>) {
        let claim = Claim::on(&self.forward, self.remote.host());
        let trying = claim.trying.lock().await;
        let mut was_ours = self.status.lock().bound.is_some();
        let mut held = match claim.held.clone().try_lock_owned() {
            Ok(holder) => {
                let held = self.listen(holder, was_ours).await;
                drop(trying);
                let outcome = held.as_ref().map(|(tunnel, _)| Some(tunnel.forward().clone()));
                _ = tell.send(outcome.map_err(String::clone));
                held
            }
            Err(_) => {
                drop(trying);
                self.status.lock().state = State::WithSibling;
                _ = tell.send(Ok(None));
                was_ours = true;
                let held = self.listen(claim.held.clone().lock_owned().await, true).await;
                if let (Err(why), Some(session)) = (&held, self.session.upgrade()) {
                    session.warn_of_forward(why);
                }
                held
            }
        };
        // A port that another program had is never taken behind its back.
        while held.is_err() && was_ours && self.forward.is_remote {
            sleep(RETRY).await;
            held = self.listen(claim.held.clone().lock_owned().await, false).await;
        }
        // Writing these into the pane would tear the screen of its program.
        while let Ok((tunnel, _)) = &mut held {
            let why = tunnel.failure().await.to_string();
            let failures = &mut self.status.lock().failures;
            *failures = Some((failures.as_ref().map_or(1, |(count, _)| count + 1), why));
        }
    }

    /// The tunnel comes first, so that it is dropped before the next pane gets its turn.
    async fn listen(
        &self,
        holder: OwnedMutexGuard<()>,
        was_ours: bool,
    ) -> Result<(Tunnel, OwnedMutexGuard<()>), String> {
        // Programs have been told the port that was chosen, so it is kept if it can be.
        let wanted = self.status.lock().bound.clone().unwrap_or_else(|| self.forward.clone());
        let mut opened = self.remote.forward(&wanted).await;
        for pause in HANDOVER {
            if opened.is_err() && was_ours && self.forward.is_remote {
                sleep(Duration::from_millis(pause)).await;
                opened = self.remote.forward(&wanted).await;
            }
        }
        if opened.is_err() && wanted != self.forward {
            opened = self.remote.forward(&self.forward).await;
        }
        let mut status = self.status.lock();
        match &opened {
            Ok(tunnel) => {
                (status.state, status.bound) = (State::Listening, Some(tunnel.forward().clone()));
            }
            Err(why) => status.state = State::Failed(why.to_string()),
        }
        opened.map(|tunnel| (tunnel, holder)).map_err(|why| why.to_string())
    }
}
