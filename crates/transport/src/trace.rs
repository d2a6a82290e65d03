//! The stages of connecting, for whoever wants to watch.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::printable;

/// A stage that is over. Its texts hold no secret and no control character.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The host that it was for: the destination or a jump host.
    pub host: String,
    /// Its name, such as `lookup` or `key exchange`.
    pub stage: &'static str,
    /// How long it took.
    pub took: Duration,
    /// What came of it, or `None` if it failed.
    pub outcome: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Tracer(pub(crate) Arc<dyn Fn(Step) + Send + Sync>);

/// A stage under way. Dropping it reports a failure.
pub(crate) struct Stage(Option<(Tracer, Instant, Step)>);

impl Stage {
    pub(crate) fn begin(tracer: Option<&Tracer>, host: &str, stage: &'static str) -> Self {
        Self(tracer.map(|tracer| {
            let host = printable::line(host);
            let step = Step { host, stage, took: Duration::ZERO, outcome: None };
            (tracer.clone(), Instant::now(), step)
        }))
    }

    pub(crate) fn done<D: Display>(mut self, outcome: impl FnOnce() -> D) {
        if let Some((.., step)) = &mut self.0 {
            step.outcome = Some(printable::line(&outcome().to_string()));
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Some((tracer, began, step)) = self.0.take() {
            tracer.0(Step { took: began.elapsed(), ..step });
        }
    }
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Tracer")
    }
}
