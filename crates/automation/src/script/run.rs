//! One run of a script, from opening its session to closing them all.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use sessmux_inventory::Host;
use sessmux_transport::Stream;
use tokio::time::Instant;

use super::realm::Realm;
use super::session::{Parting, Session, USUAL_SIZE};
use super::{Failure, Verdict, api};
use crate::keys::Keys;

/// A script that outlasts its stop by this much is in a call that nothing interrupts.
const GRACE: Duration = Duration::from_secs(3);

/// A running script. Dropping it stops the script.
pub struct Run {
    realm: Arc<Realm>,
    given_up_at: Option<Instant>,
}

/// What the script's `session` is.
pub(super) enum Subject {
    None,
    Host(Box<Host>),
    Pane(Keys),
}

/// Keeps the reader from waiting for ever after a bug has killed the task.
struct PanicGuard(Arc<Realm>);

impl Drop for PanicGuard {
    fn drop(&mut self) {
        self.0.sessions.lock().clear();
        self.0.outlet.finish(Err(String::from("the script's task ended unexpectedly").into()));
    }
}

impl Run {
    pub(super) fn new(realm: Arc<Realm>, subject: Subject) -> (Self, impl Future<Output = ()>) {
        let guard = PanicGuard(realm.clone());
        let work = async move {
            let realm = &guard.0;
            let verdict = execute(realm, subject).await;
            let closed = close_sessions(realm, verdict.is_ok()).await;
            let verdict = verdict.and_then(|code| closed.map(|()| code).map_err(Failure::from));
            realm.outlet.finish(realm.halt.failure().map_or(verdict, Err));
        };
        (Self { realm, given_up_at: None }, work)
    }

    /// The next output, with secrets masked, or else how the script ended. Cancel-safe.
    pub async fn read(&mut self) -> Result<(Stream, Bytes), Verdict> {
        let Realm { outlet, halt, .. } = &*self.realm;
        if let Some((due, mut failure)) = self.given_up_at.zip(halt.failure()) {
            if let Ok(next) = tokio::time::timeout_at(due, outlet.read()).await {
                return next;
            }
            failure.message += "; the script is in a call that cannot be interrupted";
            outlet.finish(Err(failure));
        }
        outlet.read().await
    }

    /// Makes it end within 3 seconds with this failure, to which it adds where it was.
    pub fn stop(&mut self, failure: Failure) {
        self.realm.halt.stop(failure);
        self.given_up_at.get_or_insert_with(|| Instant::now() + GRACE);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let failure = Failure::from(String::from("interrupted"));
        self.realm.halt.stop(failure.clone());
        self.realm.outlet.finish(Err(failure));
    }
}

async fn execute(realm: &Arc<Realm>, subject: Subject) -> Verdict {
    let session = match subject {
        Subject::None => None,
        Subject::Host(host) => {
            let opening = Session::connect(realm, *host, USUAL_SIZE, true);
            Some(realm.halt.unless_stopped(opening).await??)
        }
        Subject::Pane(keys) => Some(Session::of_pane(realm, keys)?),
    };
    let outcome = api::execute(realm, session).await;
    match realm.halt.exit_code.get() {
        Some(code) => Ok(*code),
        None => outcome.map(|()| 0).map_err(|error| realm.failure_of(error)),
    }
}

async fn close_sessions(realm: &Realm, ended_well: bool) -> Result<(), String> {
    let parting = if ended_well { Parting::LogOut } else { Parting::HangUp };
    let sessions = std::mem::take(&mut *realm.sessions.lock());
    join_all(sessions.iter().map(|session| session.close(realm, parting)))
        .await
        .into_iter()
        .collect()
}
