//! Stopping a script, and keeping a busy one from holding up the others.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use mlua::{Lua, VmState};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Failure;
use super::api::placed;

/// How long a script computes before other tasks get a turn.
const SLICE: Duration = Duration::from_micros(250);
/// One that has not given way by then cannot, as inside `table.sort`.
const STUCK: Duration = Duration::from_millis(20);

/// Once a script is ending, every wait and every stretch of code raises an error, which no `pcall`
/// keeps.
#[derive(Default)]
pub(super) struct Halt {
    /// From `os.exit`.
    pub(super) exit_code: OnceLock<u32>,
    failure: OnceLock<Failure>,
    /// The first error after the stop, which tells where the script was.
    account: OnceLock<String>,
    raised: Notify,
    busy_since: Mutex<Option<Instant>>,
}

impl Halt {
    pub(super) fn stop(&self, failure: Failure) {
        _ = self.failure.set(failure);
        self.raised.notify_waiters();
    }

    pub(super) fn is_ending(&self) -> bool {
        self.failure.get().is_some() || self.exit_code.get().is_some()
    }

    pub(super) fn reason(&self) -> String {
        self.failure.get().map_or("the script is ending", |failure| &failure.message).into()
    }

    pub(super) fn witness(&self, error: &str) {
        if self.failure.get().is_some() {
            self.account.get_or_init(|| error.into());
        }
    }

    pub(super) fn failure(&self) -> Option<Failure> {
        let Failure { cause, message } = self.failure.get()?;
        Some(Failure::new(*cause, self.account.get().unwrap_or(message)))
    }

    pub(super) async fn stopped(&self) {
        let raised = self.raised.notified();
        if self.failure.get().is_none() {
            raised.await;
        }
    }

    /// The work is polled first, so that the innermost wait is the one to tell of the stop.
    pub(super) async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, String> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            () = self.stopped() => Err(self.reason()),
        }
    }

    /// Gives Lua code a new slice of time at each poll.
    pub(super) async fn pace<T>(&self, code: impl Future<Output = T>) -> T {
        let mut code = std::pin::pin!(code);
        std::future::poll_fn(|context| {
            *self.busy_since.lock() = None;
            code.as_mut().poll(context)
        })
        .await
    }

    /// Called every so many instructions.
    pub(super) fn hook(&self, lua: &Lua) -> mlua::Result<VmState> {
        if self.is_ending() {
            self.witness(&placed(lua, &self.reason()));
            return Err(mlua::Error::runtime(self.reason()));
        }
        let now = Instant::now();
        let busy = now - *self.busy_since.lock().get_or_insert(now);
        if busy > STUCK {
            // A new thread takes the worker's tasks over meanwhile, and keeps them.
            tokio::task::block_in_place(|| std::thread::sleep(Duration::from_millis(1)));
            *self.busy_since.lock() = None;
        }
        Ok(if busy > SLICE { VmState::Yield } else { VmState::Continue })
    }
}
