//! Going through hosts in waves, and stopping when they fail.

use serde::{Deserialize, Serialize};

/// How many hosts have their turn at a time, and when no more do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
pub struct Rollout {
    /// Run on this many hosts first, and on the rest only if none of them fails
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    canary: Option<u32>,
    /// Run on this many hosts at a time, each batch after the last has ended
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    batch: Option<u32>,
    /// Start no more hosts once this many have failed [default: 1 with --batch, or else no limit]
    #[arg(long, value_name = "N")]
    max_failures: Option<usize>,
}

impl Rollout {
    /// Each wave, and whether it is the canary.
    pub fn waves<T>(&self, hosts: Vec<T>) -> impl Iterator<Item = (Vec<T>, bool)> + use<T> {
        let (mut hosts, mut canary, batch) = (hosts.into_iter(), self.canary, self.batch);
        std::iter::from_fn(move || {
            let is_canary = canary.is_some();
            let size = canary.take().or(batch).map_or(usize::MAX, |size| size as usize);
            Some((hosts.by_ref().take(size).collect::<Vec<_>>(), is_canary))
                .filter(|(wave, _)| !wave.is_empty())
        })
    }

    /// Whether no more hosts are to start.
    pub fn must_stop(&self, failures: usize, canary_failed: bool) -> bool {
        canary_failed
            || self
                .max_failures
                .or(self.batch.map(|_| 1))
                .is_some_and(|most| failures >= most.max(1))
    }
}
