//! Data that goes to `cat` and comes back.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::Result;
use bytes::Bytes;
use sessmux_secrets::Environment;
use sessmux_transport::Remote;

use super::pipe::Pipe;

const SCRIPT: &str = "exec cat";
/// Between keys, so that each finds both ends asleep, as a typed one does.
const PAUSE: Duration = Duration::from_millis(1);
/// Jitter needs a few, however slow the path is.
pub(super) const FEWEST: usize = 3;

pub(super) struct Echo(pub(super) Pipe);

impl Echo {
    pub(super) async fn on(remote: &Remote, has_pty: bool) -> Result<Self> {
        Ok(Self(Pipe::remote(remote, SCRIPT, has_pty).await?))
    }

    pub(super) async fn on_bare_pty(environment: &Environment) -> Result<Self> {
        Ok(Self(Pipe::bare_pty(SCRIPT, environment).await?))
    }

    /// The time until `size` bytes of `data`, repeated if need be, are back.
    pub(super) async fn stream(&mut self, data: &Bytes, size: u64) -> Result<Duration> {
        let (whole, rest) = (size as usize / data.len(), size as usize % data.len());
        let mut request = vec![data.clone(); whole];
        request.extend((rest > 0).then(|| data.slice(..rest)));
        self.0.exchange(request, size).await
    }

    /// In milliseconds.
    pub(super) async fn round_trip(&mut self, data: &Bytes) -> Result<f64> {
        tokio::time::sleep(PAUSE).await;
        Ok(self.stream(data, data.len() as u64).await?.as_secs_f64() * 1000.0)
    }

    /// One at a time, for as long as `slot` lasts and `count` allows.
    pub(super) async fn round_trips(
        &mut self,
        data: &Bytes,
        count: RangeInclusive<usize>,
        slot: Duration,
    ) -> Result<Vec<f64>> {
        let (began, mut times) = (Instant::now(), Vec::new());
        while times.len() < *count.start() || times.len() < *count.end() && began.elapsed() < slot {
            times.push(self.round_trip(data).await?);
        }
        Ok(times)
    }
}
