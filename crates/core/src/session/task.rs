//! The life of a session: connect, carry bytes, end, and wait to be reconnected.

use std::ops::ControlFlow;
use std::sync::Arc;

use futures_util::FutureExt;
use sessmux_transport::Ending;

use super::line::Held;
use super::retry::Backoff;
use super::show::printable;
use super::{Audience, Report, Session, State};
use crate::Output;
use crate::panics::{BUG, caught, caught_in};

impl Session {
    /// After a panic, the pane has ended like any other, and can be reconnected.
    pub(super) async fn run(self: Arc<Self>) {
        loop {
            tokio::select! {
                biased;
                () = self.broken.notified() => {}
                _ = caught_in(async {
                    if self.logging().is_none() {
                        self.start_own_log().await;
                    }
                    tokio::join!(biased; self.live(), self.cool_history());
                }) => {}
            }
            self.end_after_panic();
            self.restart.notified().await;
            // Later panics had nothing left to end.
            self.broken.notified().now_or_never();
            self.screen.lock().is_broken = false;
            self.enter(State::Connecting, Audience::Program);
        }
    }

    fn end_after_panic(&self) {
        tracing::error!("pane {} ({}) was ended by a panic", self.id, self.label);
        let was_cleared = std::mem::take(&mut self.screen.lock().is_broken);
        let text = if was_cleared { ". Its text is in the history" } else { "" };
        let reason = format!("{}: hung up by {BUG}{text}", self.label);
        if caught(|| self.end(&reason, true)).is_none() {
            self.enter(State::Ended, Audience::Program);
        }
    }

    async fn live(self: &Arc<Self>) {
        loop {
            tokio::select! {
                () = self.run_to_end() => self.restart.notified().await,
                () = self.restart.notified() => self.abandon(),
            }
            self.enter(State::Connecting, Audience::Program);
        }
    }

    /// Runs until the session ends in a way that reconnecting by itself would not mend.
    async fn run_to_end(self: &Arc<Self>) {
        let mut backoff = None;
        while self.run_once(&mut backoff).await.is_continue() {}
    }

    async fn run_once(self: &Arc<Self>, backoff: &mut Option<Backoff>) -> ControlFlow<()> {
        let origin = self.origin();
        // Boxed, so that an idle session does not carry the memory of a login around.
        let connected = Box::pin(self.connect_patiently(&origin, backoff.as_mut())).await;
        self.control.lock().failure = connected.as_ref().err().cloned();
        let link = match connected {
            Ok(link) => link,
            Err(reason) => {
                self.end(&reason, true);
                return ControlFlow::Break(());
            }
        };
        let Ok(_forwarding) = self.start_forwards(&link).await.map_err(|why| self.end(&why, true))
        else {
            return ControlFlow::Break(());
        };
        backoff.get_or_insert_default().connected();
        let line = Held::new(self, origin.clone(), Output::default());
        let automation = self.automation.as_ref().and_then(|it| it.connected(&line.0));
        if self.enter(State::Live, Audience::Program) > 0 {
            self.note("Keys typed while connecting were not sent.");
        }
        automation.map(|work| tokio::spawn(line.0.clone().end_on_panic(work)));
        let ending = line.carry(link).await;
        if origin.is_done(&ending) {
            (self.report)(Report::Done);
            return ControlFlow::Break(());
        }
        let reason = format!("{}: {ending}", self.label);
        if !origin.reconnects_after(&ending) {
            self.end(&reason, !matches!(ending, Ending::Exited(_)));
            return ControlFlow::Break(());
        }
        self.abandon();
        self.note(&format!("{reason}. Reconnecting; Ctrl-C gives up."));
        self.enter(State::Connecting, Audience::Program);
        ControlFlow::Continue(())
    }

    fn end(&self, reason: &str, is_failure: bool) {
        self.control.lock().reason = Some(printable(reason).replace('\r', ""));
        self.abandon();
        self.say(if is_failure { "\x1b[31m" } else { "\x1b[2m" }, reason);
        self.enter(State::Ended, Audience::Program);
    }

    /// Changes state, and returns how many bytes of input that dropped.
    pub(super) fn enter(&self, state: State, audience: Audience) -> usize {
        let dropped = self.control.lock().enter(state, audience);
        self.announce();
        dropped
    }
}
