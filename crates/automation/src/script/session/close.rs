//! Ending a session without losing what was last sent to it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::Session;
use crate::expect::{Expect, Miss, after};
use crate::login;
use crate::script::realm::Realm;

/// How long a program may leave input unread.
const PATIENCE: Duration = Duration::from_secs(5);
/// A hang-up kills a shell that has not got to its last line. It has once it is quiet for so long.
const QUIET: Duration = Duration::from_millis(300);
const LONGEST_LINGER: Duration = Duration::from_secs(2);
/// How long a local program gets to heed the hang-up.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parting {
    LogOut,
    /// After an error nobody knows what would read the logout steps.
    HangUp,
}

impl Session {
    /// A live pane is only let go of.
    pub(crate) async fn close(&self, realm: &Realm, parting: Parting) -> Result<(), String> {
        let mut ear = self.ear.lock().await;
        if self.is_closed.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        ear.expect.handlers.clear();
        if self.is_borrowed {
            ear.expect.unsubscribe();
            return Ok(());
        }
        let left = match realm.halt.failure() {
            None => realm.halt.unless_stopped(self.leave(&mut ear.expect, parting)).await.flatten(),
            Some(_) => Ok(()),
        };
        ear.tasks.shutdown().await;
        if let Some(mut process) = ear.process.take() {
            ear.reaped = Some(process.end(GRACE).await);
        }
        left.map_err(|why| self.named(why))
    }

    async fn leave(&self, expect: &mut Expect, parting: Parting) -> Result<(), String> {
        let line = &self.keys.line;
        if self.spoke_last.load(Ordering::Relaxed) {
            self.linger(expect).await?;
        }
        if parting == Parting::HangUp || self.rules.logout.is_empty() || line.ending().is_some() {
            return Ok(());
        }
        // The steps start from the prompt that shows, as they do in a pane.
        _ = expect.catch_up().await;
        expect.matcher.consume_all();
        if !self.keys.unanswered.load(Ordering::Relaxed) {
            expect.matcher.unconsume_last_line();
        }
        login::log_out(expect, &self.rules).await.map_err(|stop| stop.in_full(expect))
    }

    async fn linger(&self, expect: &mut Expect) -> Result<(), String> {
        let line = &self.keys.line;
        let (mut unsent, mut due) = (line.unsent(), after(PATIENCE));
        while unsent > 0 && line.ending().is_none() {
            if let Err(Miss::Fault(_)) = expect.read(after(POLL)).await {
                expect.matcher.consume_all();
            }
            match line.unsent() {
                left if left < unsent => (unsent, due) = (left, after(PATIENCE)),
                left if Instant::now() > due => {
                    return Err(format!("it was closed with {left} bytes of input unread"));
                }
                _ => {}
            }
        }
        let due = after(LONGEST_LINGER);
        while Instant::now() < due && expect.is_quiet(QUIET).await == Ok(false) {}
        Ok(())
    }
}
