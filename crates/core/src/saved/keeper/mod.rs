//! Keeping the layout of a running server on disk.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use sessmux_inventory::Plan;
use tokio::sync::Notify;

use super::{Offer, Scribe, Sketch, Store};
use crate::{Error, Mux, unblock};

#[cfg(test)]
mod tests;

/// Changes within this time of the first make one write.
const DELAY: Duration = Duration::from_millis(500);
/// A folder on a file server that hangs must not keep the server from ending.
const PATIENCE: Duration = Duration::from_secs(5);

/// How the registry tells that a layout may have changed.
#[derive(Default)]
pub(crate) struct Changes {
    wake: Notify,
    /// A program has ended by itself since the last write.
    has_exit: AtomicBool,
}

impl Changes {
    pub(crate) fn note(&self) {
        self.wake.notify_one();
    }

    pub(crate) fn note_exit(&self) {
        self.has_exit.store(true, Relaxed);
    }
}

pub(crate) struct Keeper {
    pub(crate) store: Store,
    /// Held while leftovers are restored or discarded, so that they open once.
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
    is_on: AtomicBool,
    /// Held while writing.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When what was written was seen, by `Registry::tick`.
    tick: u64,
    written: Option<String>,
}

impl Keeper {
    pub(crate) fn new(socket: &Path) -> Self {
        let (turn, is_on, state) = Default::default();
        Self { store: Store::beside(socket), turn, is_on, state }
    }
}

impl Offer {
    /// Whether it is worth asking the server at `socket` for one. This blocks.
    pub fn may_wait(socket: &Path, is_running: bool) -> bool {
        let store = Store::beside(socket);
        !is_running && store.has_live() || store.left().is_ok_and(|files| !files.is_empty())
    }
}

impl Mux {
    /// Sets aside the layout that a killed server has left beside the socket, and keeps this one's
    /// there from now on. Only the owner of the socket may call it.
    pub async fn keep_layout(&self) {
        let mux = self.clone();
        let begun = unblock(move || {
            let Keeper { store, is_on, .. } = &mux.0.keeper;
            store.inherit().map_err(|cause| store.explain(&cause))?;
            is_on.store(true, Relaxed);
            Ok(())
        });
        if let Err(error) = begun.await {
            return tracing::warn!("{error}");
        }
        let (changes, mux) = (self.lock().changes.clone(), Arc::downgrade(&self.0));
        tokio::spawn(async move {
            loop {
                changes.wake.notified().await;
                tokio::time::sleep(DELAY).await;
                let Some(mux) = mux.upgrade().map(Mux) else { return };
                log(unblock(move || mux.write_layout()).await);
            }
        });
    }

    /// For a server that is told to end: leaves its layout, as it is now, to be restored.
    pub async fn leave_layout(&self) {
        let (mux, has_exit) = (self.clone(), self.lock().changes.has_exit.load(Relaxed));
        let written = unblock(move || {
            // At a shutdown every program is told to end, and some are quicker than the server.
            let is_better = has_exit && mux.0.keeper.state.lock().written.is_some();
            if is_better { Ok(()) } else { mux.write_layout() }
        });
        _ = tokio::time::timeout(PATIENCE, written).await.map(log);
        self.0.keeper.is_on.store(false, Relaxed);
    }

    /// For a server whose user has closed everything: leaves nothing of its own to be restored.
    pub async fn forget_layout(&self) {
        let mux = self.clone();
        let removed = unblock(move || {
            let Keeper { store, state, is_on, .. } = &mux.0.keeper;
            let _writing = state.lock();
            let was_on = is_on.swap(false, Relaxed);
            if was_on { store.write(None).map_err(|cause| store.explain(&cause)) } else { Ok(()) }
        });
        _ = tokio::time::timeout(PATIENCE, removed).await.map(log);
    }

    /// This blocks.
    pub(crate) fn write_layout(&self) -> Result<(), Error> {
        let (sketches, tick) = {
            let mut registry = self.lock();
            registry.changes.has_exit.store(false, Relaxed);
            let mut ids = Vec::from_iter(registry.workspaces.keys().copied());
            ids.sort_by_key(|id| Reverse(registry.workspaces[id].used));
            let sketches = ids.into_iter().filter_map(|id| Sketch::of(&registry, id));
            (Vec::from_iter(sketches), registry.tick())
        };
        let mut scribe = Scribe::default();
        scribe.pins_config = true;
        let plan = |sketch: Sketch| {
            let mut plan = scribe.plan(&sketch);
            plan.name = Some(sketch.name);
            plan
        };
        let plans = Vec::from_iter(sketches.into_iter().map(plan));
        let text = (!plans.is_empty()).then(|| Plan::text_of_all(&plans));
        let Keeper { store, state, is_on, .. } = &self.0.keeper;
        let mut state = state.lock();
        if !is_on.load(Relaxed) || tick < state.tick {
            return Ok(());
        }
        state.tick = tick;
        if text != state.written || text.is_some() != store.has_live() {
            store.write(text.as_deref()).map_err(|cause| store.explain(&cause))?;
            state.written = text;
        }
        Ok(())
    }
}

fn log(result: Result<(), Error>) {
    _ = result.inspect_err(|error| tracing::warn!("{error}"));
}
