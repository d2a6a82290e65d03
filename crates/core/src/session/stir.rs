//! Telling a session's owner of output and bells, once each until it asks again.

use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use super::{Report, Session};
use crate::Mark;

/// Output so soon after a resize is taken for the program's redrawing.
const REDRAW: Duration = Duration::from_millis(500);

/// The highest mark that was reported, from 1.
#[derive(Default)]
pub(super) struct Told(AtomicU8);

impl Session {
    pub(super) fn stir(&self, rings: bool) {
        let (mark, level) = if rings { (Mark::Bell, 2) } else { (Mark::Output, 1) };
        if self.told.0.load(Ordering::Relaxed) >= level {
            return;
        }
        if rings || self.screen.lock().resized.is_none_or(|at| at.elapsed() > REDRAW) {
            self.told.0.store(level, Ordering::Relaxed);
            (self.report)(Report::Stirred(mark));
        }
    }

    pub(crate) fn report_next_stir(&self) {
        self.told.0.store(0, Ordering::Relaxed);
    }
}
