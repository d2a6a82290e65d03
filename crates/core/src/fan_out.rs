//! Doing the same for many hosts, a limited number at a time.

use std::pin::Pin;

use sessmux_inventory::Host;
use tokio::task::JoinSet;

type Job<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Jobs that run in the order of their hosts. Dropping it cancels them.
pub struct FanOut<T> {
    waiting: std::vec::IntoIter<Host>,
    start: Box<dyn FnMut(Host) -> Job<T> + Send>,
    running: JoinSet<T>,
    limit: usize,
}

/// Runs `job` for each host, at most `limit` at once. A job is made only when its turn comes.
pub fn fan_out<T, F>(
    hosts: Vec<Host>,
    limit: usize,
    mut job: impl FnMut(Host) -> F + Send + 'static,
) -> FanOut<T>
where
    F: Future<Output = T> + Send + 'static,
{
    let start = Box::new(move |host| Box::pin(job(host)) as Job<T>);
    FanOut { waiting: hosts.into_iter(), start, running: JoinSet::new(), limit: limit.max(1) }
}

impl<T: Send + 'static> FanOut<T> {
    /// The result of the next job to finish. Cancel-safe.
    pub async fn next(&mut self) -> Option<T> {
        for host in self.waiting.by_ref().take(self.limit - self.running.len()) {
            self.running.spawn((self.start)(host));
        }
        match self.running.join_next().await? {
            Ok(result) => Some(result),
            Err(error) => std::panic::resume_unwind(error.into_panic()),
        }
    }

    /// Starts no more jobs, and returns the hosts that have not had theirs.
    pub fn stop(&mut self) -> Vec<Host> {
        self.waiting.by_ref().collect()
    }
}
