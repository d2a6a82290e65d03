//! Handing one key to many panes.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use crate::session::Audience;
use crate::{Input, PaneId, Refusal, Session};

/// From this many receivers on, writing to all of them would hold the echo up.
const CROWD: usize = 32;
/// How long the crowd waits for the echo of the focused pane.
const HEAD_START: Duration = Duration::from_millis(2);

/// The pane that the user is looking at, and all that get its keys.
pub(crate) struct Receivers {
    pub(crate) focus: Arc<Session>,
    pub(crate) all: Vec<Arc<Session>>,
}

impl Receivers {
    pub(crate) fn only(&self, is_wanted: impl Fn(PaneId) -> bool) -> Self {
        Self {
            focus: self.focus.clone(),
            all: self.all.iter().filter(|it| is_wanted(it.id())).cloned().collect(),
        }
    }

    /// While one is being pasted into, none takes a key, or the hosts would get different lines.
    pub(crate) fn turn_away(&self, input: &Input) -> Option<(Arc<Session>, Refusal)> {
        if input.is_interrupt() {
            return None;
        }
        let busy = self.all.iter().find(|session| session.is_pasting())?;
        if self.focus.audience() != Audience::Program {
            return None;
        }
        self.all.iter().for_each(|session| session.turn_away(input));
        Some((busy.clone(), Refusal::Pasting))
    }

    /// Those that are not wanted sit the line out. Gives the refusals that are news.
    pub(crate) fn deliver(
        &self,
        input: &Input,
        is_wanted: impl Fn(PaneId) -> bool,
    ) -> Vec<(Arc<Session>, Refusal)> {
        let (audience, alone) = (self.focus.audience(), self.all.len() == 1);
        let mut refused = Vec::new();
        for session in &self.all {
            let before = (session.admits(&audience), session.has_missed());
            let taken = match is_wanted(session.id()) {
                true => session.type_for(&audience, input, alone),
                false => Err(session.pass_over(input)),
            };
            if let Err(why) = taken
                && (alone || before != (session.admits(&audience), session.has_missed()))
            {
                refused.push((session.clone(), why));
            }
        }
        if self.all.len() < CROWD {
            self.all.iter().for_each(|session| session.flush());
            return refused;
        }
        let (echo, others) = (Arc::new(Notify::new()), self.all.clone());
        let watch = self.focus.watch(&echo);
        watch.take_change();
        self.focus.flush();
        tokio::spawn(async move {
            let _watch = watch;
            _ = tokio::time::timeout(HEAD_START, echo.notified()).await;
            // The client has heard of the echo too, and draws it first.
            tokio::task::yield_now().await;
            others.iter().for_each(|session| session.flush());
        });
        refused
    }
}
