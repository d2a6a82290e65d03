//! The KeePass databases that are unlocked, each once for everybody who wants it.

mod contents;
mod unlock;

use std::sync::{Arc, Weak};
use std::time::SystemTime;

use parking_lot::Mutex;
use sessmux_secrets::{Environment, Secret, SecretSource, Vault};
use tokio::task::AbortHandle;

pub(crate) use self::contents::Contents;
use crate::joint::Joint;
use crate::{Dialogue, Error, ErrorKind};

type Unlocking = Joint<Arc<Contents>>;

/// Clones share what is unlocked.
#[derive(Clone, Default)]
pub(crate) struct Vaults {
    batch: bool,
    slots: Arc<Mutex<Vec<Arc<Slot>>>>,
}

struct Slot {
    vault: Arc<Vault>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    open: Option<Open>,
    /// It ends when nobody waits for it any more.
    unlocking: Weak<Unlocking>,
    /// In a batch, why the vault stayed locked.
    failure: Option<Error>,
}

struct Open {
    contents: Arc<Contents>,
    used: SystemTime,
    timer: AbortHandle,
}

impl Vaults {
    /// A vault that could not be unlocked is not tried again.
    pub(crate) fn batch() -> Self {
        Self { batch: true, ..Self::default() }
    }

    /// See [`Connector::secret`](crate::Connector::secret).
    pub(crate) async fn secret(
        &self,
        source: &SecretSource,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Option<Secret>, Error> {
        let SecretSource::Keepass(item) = source else {
            return source.fetch(environment).await.map_err(|it| Error::new(ErrorKind::Auth, it));
        };
        match self.open(&item.vault, environment, dialogue, || ()).await {
            Ok(contents) => contents.field(item).map(Some),
            // Connecting again would not mend it.
            Err(error) if error.kind() == ErrorKind::Other => {
                Err(Error::new(ErrorKind::Auth, error))
            }
            Err(error) => Err(error),
        }
    }

    /// Calls `before_waiting` if the vault must be unlocked first. The kind of an error is
    /// `Cancelled` or `Auth` if the user was asked in vain, and otherwise `Other`.
    pub(crate) async fn open(
        &self,
        vault: &Arc<Vault>,
        environment: &Environment,
        dialogue: &Dialogue,
        before_waiting: impl FnOnce(),
    ) -> Result<Arc<Contents>, Error> {
        let slot = self.slot(vault);
        // A file that is being saved may be missing for a moment.
        let file = tokio::fs::metadata(&vault.path).await.ok();
        let unlocking = {
            let mut state = slot.state.lock();
            // The timer's clock stands still while the machine sleeps.
            state.open.take_if(|open| open.used.elapsed().is_ok_and(|it| it > vault.lock_after));
            let earlier = state.open.as_ref().map(|open| open.contents.clone());
            if let Some(contents) = &earlier
                && file.is_none_or(|file| contents.database.is_of(&file))
            {
                state.open = Some(Open::new(&slot, contents.clone()));
                return Ok(contents.clone());
            }
            if let Some(failure) = &state.failure {
                return Err(failure.clone());
            }
            let password = earlier.and_then(|it| it.database.password().cloned());
            let unlocking = state.unlocking.upgrade().unwrap_or_else(|| {
                // It is attended whoever starts it, since one who can answer may join later.
                Arc::new(Joint::start(&Dialogue::new().0, |dialogue| {
                    unlock::run(vault.clone(), password, environment.clone(), dialogue)
                }))
            });
            state.unlocking = Arc::downgrade(&unlocking);
            unlocking
        };
        before_waiting();
        let outcome = unlocking.wait(dialogue).await;
        let is_over = unlocking.peek().is_some();
        let outcome = match outcome {
            Err(error) if !dialogue.is_attended() && error.kind() == ErrorKind::Auth => {
                let message = "its password is needed, but nobody can be asked; set `password` \
                               in its table, or use a terminal";
                return Err(Error::other(message).at(vault));
            }
            outcome => outcome.map_err(|error| error.at(vault)),
        };
        // The first waiter to get here records the outcome, unless a lock has come between.
        let mut state = slot.state.lock();
        if state.unlocking.ptr_eq(&Arc::downgrade(&unlocking)) {
            match &outcome {
                Ok(contents) => state.open = Some(Open::new(&slot, contents.clone())),
                Err(error) => state.failure = self.batch.then(|| error.clone()),
            }
            if is_over {
                state.unlocking = Weak::new();
            }
        }
        outcome
    }

    /// What an unlocking under way gives goes to those who wait for it, and is not kept.
    pub(crate) fn lock(&self) {
        for slot in self.slots.lock().iter() {
            *slot.state.lock() = State::default();
        }
    }

    fn slot(&self, vault: &Arc<Vault>) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        slots
            .retain(|it| self.batch || Arc::strong_count(it) > 1 || it.state.lock().open.is_some());
        slots.iter().find(|slot| slot.vault == *vault).cloned().unwrap_or_else(|| {
            let slot = Arc::new(Slot { vault: vault.clone(), state: Mutex::default() });
            slots.push(slot.clone());
            slot
        })
    }
}

impl Open {
    fn new(slot: &Arc<Slot>, contents: Arc<Contents>) -> Self {
        let (idle, slot) = (tokio::time::sleep(slot.vault.lock_after), Arc::downgrade(slot));
        let timer = tokio::spawn(async move {
            idle.await;
            if let Some(slot) = slot.upgrade() {
                slot.state.lock().open.take_if(|open| open.timer.id() == tokio::task::id());
            }
        });
        Self { contents, used: SystemTime::now(), timer: timer.abort_handle() }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.timer.abort();
    }
}

#[cfg(test)]
mod tests;
