//! Following the pastes that one command has started.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::fold_names;

use crate::session::Pasting;
use crate::{Error, Session};

/// Pastes under way, one in each pane. They go on if this is dropped.
pub struct Pastes(pub(super) Vec<(Arc<Session>, Arc<Pasting>)>);

/// How far they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PasteProgress {
    /// The last line that the slowest pane has got.
    pub line: usize,
    /// How many lines there are for it.
    pub lines: usize,
    /// How many panes are being pasted into.
    pub panes: usize,
    /// In how many the paste is over.
    pub ended: usize,
    /// In how many of those it has stopped early.
    pub failed: usize,
}

impl Pastes {
    /// Nothing, once all are over.
    pub fn progress(&self) -> Option<PasteProgress> {
        let all = || self.0.iter().map(|(_, pasting)| pasting);
        let running = all().filter(|it| it.outcome().is_none());
        let slowest = running.max_by_key(|it| it.order.lines - it.sent())?;
        Some(PasteProgress {
            line: slowest.sent(),
            lines: slowest.order.lines,
            panes: self.0.len(),
            ended: all().filter_map(|it| it.outcome()).count(),
            failed: all().filter_map(|it| it.outcome()?.err()).count(),
        })
    }

    /// Stops those that still run.
    pub fn stop(&self) {
        for (session, pasting) in self.0.iter().filter(|(_, it)| it.outcome().is_none()) {
            if session.last_paste().is_some_and(|last| Arc::ptr_eq(&last, pasting)) {
                session.cancel_input();
            }
        }
    }

    /// Waits for all, and says what became of each. Cancel-safe.
    pub async fn report(&self) -> Result<String, Error> {
        let (mut fates, mut done) = (Vec::<(String, Vec<&str>)>::new(), 0);
        for (session, pasting) in &self.0 {
            pasting.ended().await;
            let failure = pasting.outcome().and_then(Result::err);
            done += usize::from(failure.is_none());
            let fate = failure.unwrap_or_else(|| pasting.success());
            match fates.iter_mut().find(|(known, _)| *known == fate) {
                Some((_, labels)) => labels.push(session.label()),
                None => fates.push((fate, vec![session.label()])),
            }
        }
        let lines =
            fates.into_iter().map(|(fate, labels)| format!("{}: {fate}", fold_names(labels)));
        let text = Vec::from_iter(lines).join("\n");
        match self.0.len() {
            all if all == done => Ok(text + "\n"),
            1 => Err(Error::Failed(text)),
            all => Err(Error::Failed(format!("done in {done} of {all} panes\n{text}"))),
        }
    }
}
