//! A paste that goes line by line, and what is left of it when it stops.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use sessmux_inventory::{Config, Rules};
use tokio::sync::watch;

use super::line::Connection;
use super::{Driver, Errand, Line, Lines, Pace, Session};
use crate::{Job, Notice};

/// What to paste, and how.
#[derive(Clone)]
pub(crate) struct Order {
    text: Bytes,
    pub(crate) lines: usize,
    pub(crate) pace: Pace,
    /// Each line is to run, even in a shell that would hold a paste back.
    runs: bool,
    /// Nobody has just looked at the screen, so the first line waits for the prompt too.
    pub(crate) is_blind: bool,
}

/// One pane's paste.
#[non_exhaustive]
pub struct PasteJob {
    /// Where it goes.
    pub line: Line,
    /// The right to that line.
    pub driver: Arc<Driver>,
    /// All of it, from the first line.
    pub text: Lines,
    /// How many lines that is.
    pub lines: usize,
    /// The host's, with the options of the command.
    pub rules: Rules,
    /// Each line is to run, even in a shell that would hold a paste back.
    pub runs: bool,
    /// Whether the first line waits for the prompt as the others do.
    pub is_blind: bool,
    /// The number of the last line that is written. The job starts after it, and keeps it up.
    pub sent: Arc<AtomicUsize>,
}

/// A paste that runs or has stopped. A pane keeps its last one, unless that was a success.
pub(crate) struct Pasting {
    pub(crate) order: Order,
    /// How many lines were passed over.
    pub(crate) skipped: usize,
    sent: Arc<AtomicUsize>,
    connection: Weak<Connection>,
    outcome: watch::Sender<Option<Result<(), String>>>,
}

impl Order {
    pub(crate) fn pasted(text: Bytes) -> Self {
        let lines = Lines::new(text.clone()).count();
        Self { text, lines, pace: Pace::default(), runs: false, is_blind: false }
    }

    pub(crate) fn commands(text: Bytes) -> Self {
        Self { runs: true, ..Self::pasted(text) }
    }
}

impl Pasting {
    pub(crate) fn sent(&self) -> usize {
        self.sent.load(Ordering::Relaxed)
    }

    pub(crate) fn is_on(&self, line: &Line) -> bool {
        self.connection.as_ptr() == Arc::as_ptr(&line.connection)
    }

    pub(crate) fn outcome(&self) -> Option<Result<(), String>> {
        self.outcome.borrow().clone()
    }

    pub(crate) async fn ended(&self) {
        _ = self.outcome.subscribe().wait_for(Option::is_some).await;
    }

    pub(crate) fn success(&self) -> String {
        match (self.skipped + 1, self.order.lines) {
            (1, 1) => "pasted 1 line".into(),
            (1, lines) => format!("pasted {lines} lines"),
            (first, last) if first == last => format!("pasted line {last}"),
            (first, last) => format!("pasted lines {first} to {last}"),
        }
    }

    /// Where it stands, and how to go on.
    fn advice(&self, line: &Line, has_part: bool) -> String {
        let (sent, lines) = (self.sent(), self.order.lines);
        let count = format!("sent up to line {sent} of {lines}");
        match line.ending() {
            Some(_) => format!(
                "{count}, but the last ones may not have arrived; check after reconnecting, and \
                 use `resume-paste --from LINE`"
            ),
            None if sent == lines => format!("sent up to line {sent}, the last"),
            None if has_part => {
                format!("{count}, and part of the next; erase that, and `resume-paste` goes on")
            }
            None if sent == 0 => "nothing was sent; `resume-paste` tries again".into(),
            None => format!("{count}; `resume-paste` goes on with line {}", sent + 1),
        }
    }
}

impl Line {
    /// Takes the line for a paste, or says what has it.
    pub(crate) fn drive_paste(&self) -> Result<Driver, String> {
        Ok(self.drive(Errand::Paste, "paste")?)
    }

    /// Pastes what follows the first `skipped` lines, in a task of its own.
    pub(crate) fn paste(
        &self,
        driver: Driver,
        order: Order,
        skipped: usize,
        config: &Arc<Config>,
    ) -> Arc<Pasting> {
        let mut rules = self.host().map(|host| config.rules(host)).unwrap_or_default();
        order.pace.apply(&mut rules);
        let (driver, sent) = (Arc::new(driver), Arc::new(AtomicUsize::new(skipped)));
        let job = PasteJob {
            line: self.clone(),
            driver: driver.clone(),
            text: Lines::new(order.text.clone()),
            lines: order.lines,
            rules,
            runs: order.runs,
            is_blind: order.is_blind,
            sent: sent.clone(),
        };
        let (connection, outcome) = (Arc::downgrade(&self.connection), Default::default());
        let pasting = Arc::new(Pasting { order, skipped, sent, connection, outcome });
        let mut control = self.session.control.lock();
        (control.pasting, control.draft.is_watched) = (Some(pasting.clone()), true);
        let inputs = control.user_inputs;
        drop(control);
        let work = self
            .session
            .automation
            .as_ref()
            .map(|it| it.run(Job::Paste(job.into()), config.clone()));
        let (line, own) = (self.clone(), pasting.clone());
        tokio::spawn(async move {
            let outcome = match work {
                // In a task of its own, so that not even a bug in it leaves the keys refused.
                Some(work) => match tokio::spawn(work).await {
                    Ok(outcome) => outcome.map(drop).map_err(|error| error.to_string()),
                    Err(_) => Err(format!("stopped by {}", crate::panics::BUG)),
                },
                None => Err("this server runs no automation".into()),
            };
            drop(driver);
            line.end_paste(&own, outcome, inputs);
        });
        pasting
    }

    fn end_paste(&self, pasting: &Arc<Pasting>, outcome: Result<(), String>, inputs: u64) {
        let mut control = self.session.control.lock();
        let is_last = control.pasting.as_ref().is_some_and(|it| Arc::ptr_eq(it, pasting));
        let is_untouched = is_last && control.user_inputs == inputs;
        if is_untouched && control.is_on(&self.connection) {
            control.mid_line = control.draft.is_open;
        }
        control.pasting.take_if(|_| is_last && outcome.is_ok());
        drop(control);
        let outcome = outcome.map_err(|why| {
            let has_part = is_untouched && pasting.order.runs && self.session.is_half_typed();
            let text = format!("{why}; {}", pasting.advice(self, has_part));
            if is_last {
                self.remark(&format!("paste: {text}"));
            }
            self.notify(Notice::new(&format!("{}: paste: {text}", self.session.label)));
            text
        });
        if outcome.is_ok() && is_untouched {
            self.remark(&pasting.success());
        }
        pasting.outcome.send_replace(Some(outcome));
    }
}

impl Session {
    pub(crate) fn last_paste(&self) -> Option<Arc<Pasting>> {
        self.control.lock().pasting.clone()
    }

    /// Whether keys are refused, because lines are being sent.
    pub(crate) fn is_pasting(&self) -> bool {
        self.control.lock().is_pasting()
    }
}
