//! The ways in which a script waits for a session.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::try_join_all;
use sessmux_transport::Ending;
use tokio::time::Instant;

use super::{Ear, Session};
use crate::command::{Prompt, check_command};
use crate::expect::{Expect, Miss, after, listed};
use crate::matcher::{Match, Pattern, TEXT_LIMIT};
use crate::script::realm::Realm;
use crate::script::{Cause, Failure};

impl Session {
    /// Gives `timeout` or `eof` in place of an error, if it `may_miss`.
    pub(crate) async fn expect(
        &self,
        realm: &Realm,
        patterns: &[Pattern],
        timeout: Duration,
        may_miss: bool,
    ) -> Result<Result<Match, &'static str>, String> {
        let Ear { expect, has_lost_text, .. } = &mut *self.listen(realm)?;
        if *has_lost_text {
            let limit = TEXT_LIMIT >> 20;
            return Err(self.named(format!("wait() has dropped its output, of over {limit} MiB")));
        }
        self.spoke_last.store(false, Ordering::Relaxed);
        let wait = async {
            if timeout.is_zero() {
                expect.catch_up().await?;
            }
            expect.expect(patterns, after(timeout)).await
        };
        match realm.halt.unless_stopped(wait).await {
            Ok(Ok(found)) => Ok(Ok(found)),
            Ok(Err(Miss::Timeout)) if may_miss => Ok(Err("timeout")),
            Ok(Err(Miss::Eof)) if may_miss => Ok(Err("eof")),
            Ok(Err(miss)) => Err(self.missed(realm, expect, &miss, &listed(patterns), timeout)),
            Err(reason) => Err(self.cut_short(expect, &reason, &listed(patterns))),
        }
    }

    pub(crate) async fn command(
        &self,
        realm: &Realm,
        command: &str,
        pattern: Option<String>,
        timeout: Duration,
    ) -> Result<String, String> {
        self.check_open()?;
        check_command(command)?;
        let Ear { expect, prompt, .. } = &mut *self.listen(realm)?;
        let (_, prompt) = match prompt.take().filter(|(known, _)| *known == pattern) {
            Some(known) => prompt.insert(known),
            None => prompt.insert((pattern.clone(), Prompt::new(pattern.as_deref())?)),
        };
        self.spoke_last.store(false, Ordering::Relaxed);
        self.keys.context.script_inputs.fetch_add(1, Ordering::Relaxed);
        let due = after(timeout);
        let mut stage = "before";
        let run = async {
            expect.reach_prompt(prompt, due).await?;
            stage = "after";
            expect.command(command, prompt, due).await
        };
        let outcome = realm.halt.unless_stopped(run).await;
        let what = || match pattern {
            Some(_) => format!("the prompt {} {stage} `{command}`", prompt.pattern),
            None => format!("a prompt {stage} `{command}` (set `prompt` for an unusual one)"),
        };
        match outcome {
            Ok(Ok(text)) => Ok(text),
            Ok(Err(miss)) => Err(self.missed(realm, expect, &miss, &what(), timeout)),
            Err(reason) => Err(self.cut_short(expect, &reason, &what())),
        }
    }

    pub(crate) async fn wait(&self, realm: &Realm, timeout: Duration) -> Result<Ending, String> {
        let ear = &mut *self.listen(realm)?;
        if self.is_borrowed {
            self.check_open()?;
        }
        let due = after(timeout);
        let read = async {
            loop {
                if ear.expect.matcher.unread().len() > TEXT_LIMIT {
                    ear.expect.matcher.consume_all();
                    ear.has_lost_text = true;
                }
                match ear.expect.read(due).await {
                    Ok(_) if Instant::now() >= due && self.keys.line.ending().is_none() => {
                        return Miss::Timeout;
                    }
                    Ok(_) => {}
                    Err(miss) => return miss,
                }
            }
        };
        match realm.halt.unless_stopped(read).await {
            Ok(Miss::Eof) => Ok(ear
                .reaped
                .as_ref()
                .or(self.keys.line.ending())
                .map_or(Ending::Closed, Clone::clone)),
            Ok(miss) => Err(self.missed(realm, &ear.expect, &miss, "its end", timeout)),
            Err(reason) => Err(self.cut_short(&ear.expect, &reason, "its end")),
        }
    }

    fn missed(
        &self,
        realm: &Realm,
        expect: &Expect,
        miss: &Miss,
        what: &str,
        timeout: Duration,
    ) -> String {
        let why = self.named(expect.explain(miss, what, timeout));
        match (miss, self.keys.line.ending()) {
            (Miss::Fault(_), _) => why,
            (Miss::Eof, Some(Ending::Lost(_))) => {
                realm.blame(Failure::new(Cause::Unreachable, why + &expect.last_output()))
            }
            _ => why + &expect.last_output(),
        }
    }

    fn cut_short(&self, expect: &Expect, reason: &str, what: &str) -> String {
        self.named(format!("{reason} while waiting for {what}{}", expect.last_output()))
    }

    /// Reads until `due`, if there are handlers to call or a pane that must not be held up.
    async fn attend(&self, due: Instant) -> Result<(), String> {
        let Ok(mut ear) = self.ear.try_lock() else { return Ok(()) };
        let is_needed = !ear.expect.handlers.is_empty() || self.is_borrowed;
        if !is_needed || self.check_open().is_err() {
            return Ok(());
        }
        let mut outcome = ear.expect.call_handlers().await;
        while outcome.is_ok() && Instant::now() < due {
            outcome = ear.expect.read(due).await.map(drop);
        }
        match outcome {
            Err(Miss::Fault(fault)) => Err(self.named(fault)),
            _ => Ok(()),
        }
    }
}

pub(crate) async fn sleep(realm: &Realm, time: Duration) -> Result<(), String> {
    check_outside_handlers(realm)?;
    let (due, sessions) = (after(time), realm.sessions.lock().clone());
    try_join_all(sessions.iter().map(|session| session.attend(due))).await?;
    tokio::time::sleep_until(due).await;
    Ok(())
}

pub(super) fn check_outside_handlers(realm: &Realm) -> Result<(), String> {
    match realm.running_handlers.load(Ordering::Relaxed) {
        0 => Ok(()),
        _ => Err("a handler may send, but cannot wait, close or add handlers; set a variable, \
                  and act on it after the wait"
            .into()),
    }
}
