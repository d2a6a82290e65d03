//! Stopping a job at its timeout, or at Ctrl-C.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::{Outcome, Status};

/// When a job must stop.
#[derive(Clone)]
pub(crate) struct Limit {
    pub(super) timeout: Option<Duration>,
    pub(super) started: Instant,
    pub(super) interrupted: watch::Receiver<bool>,
}

impl Limit {
    /// For work that keeps the time itself, and needs `grace` to tell that it ran out.
    pub(crate) fn extended(mut self, grace: Duration) -> Self {
        self.started += grace;
        self
    }

    /// Runs part of a job, unless time runs out or the user interrupts.
    pub(crate) async fn within<T>(
        &self,
        work: impl Future<Output = Result<T, Outcome>>,
    ) -> Result<T, Outcome> {
        let mut interrupted = self.interrupted.clone();
        let due = self.timeout.and_then(|timeout| self.started.checked_add(timeout));
        let left = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        tokio::select! {
            biased;
            _ = interrupted.wait_for(|interrupted| *interrupted) => Err(Outcome::error(Status::Failed, "interrupted")),
            () = tokio::time::sleep(left), if self.timeout.is_some() => {
                Err(Outcome::error(Status::Timeout, format!("timed out after {:?}", self.timeout.unwrap_or_default())))
            }
            result = work => result,
        }
    }
}
