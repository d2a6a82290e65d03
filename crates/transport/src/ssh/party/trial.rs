//! One password on its way to many hosts: to one at first, and then to ever more at once.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::Mutex;
use sessmux_inventory::{fold_names, natural_order};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::printable::clipped;

/// How long the others wait for a host's verdict. PAM delays a refusal by up to 3 seconds.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);
/// The most hosts that try it at once.
const WIDEST: usize = 64;
/// How many misses stop a password that no host has taken. Accounts often lock at three, and one
/// would let a single odd host fail the others.
const UNPROVEN_MISSES: usize = 2;
/// How many misses in a row stop one that has been taken.
const PROVEN_MISSES: usize = 3;

#[derive(Default)]
pub(super) struct Trial {
    record: Mutex<Record>,
    changed: Notify,
    /// Only the host at its head is woken by each verdict.
    line: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Record {
    /// Typing it again is cheap, so its first refusal stops it.
    is_typed: bool,
    /// The host that is to try it first, and until when it is waited for.
    first: Option<(String, Instant)>,
    begun: u64,
    flights: Vec<Flight>,
    /// The number of the latest try that was accepted.
    proof: Option<u64>,
    /// Acceptances since the last miss.
    streak: usize,
    /// Those of later tries than the proof. A refusal is slow, so the order of replies would mislead.
    misses: Vec<Miss>,
    refused_by: HashSet<String>,
}

/// A try with no verdict yet.
struct Flight {
    number: u64,
    /// When the others stop waiting for it.
    due: Instant,
}

struct Miss {
    number: u64,
    host: String,
    is_refusal: bool,
    at: Instant,
}

/// What became of a password.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ssh) enum Verdict {
    Unsent,
    /// The host hung up, or refused it together with other answers. It may count as a failure.
    Unknown,
    Refused,
    Accepted,
}

/// Why a host may not be sent a password.
pub(in crate::ssh) enum Barred {
    RefusedBefore,
    /// These hosts did not take it.
    Stopped(String),
}

impl Trial {
    /// Waits until `host` may try it, and gives the number of that try. It must be settled.
    pub(super) async fn admit(&self, host: &str) -> Result<u64, Barred> {
        let is_first = self.record.lock().first.as_ref().is_some_and(|(first, _)| first == host);
        let _head = if is_first { None } else { Some(self.line.lock().await) };
        loop {
            let changed = self.changed.notified();
            let due = {
                let mut record = self.record.lock();
                if record.refused_by.contains(host) {
                    return Err(Barred::RefusedBefore);
                }
                if record.is_stopped() {
                    return Err(Barred::Stopped(record.doubters()));
                }
                match record.wait_of(host) {
                    Some(due) => due,
                    None => return Ok(record.begin()),
                }
            };
            let _ = timeout_at(due, changed).await;
        }
    }

    pub(super) fn settle(&self, number: u64, host: &str, verdict: Verdict) {
        let mut record = self.record.lock();
        record.flights.retain(|flight| flight.number != number);
        if verdict != Verdict::Unsent {
            record.first = None;
        }
        let is_refusal = verdict == Verdict::Refused;
        if is_refusal {
            record.refused_by.insert(host.into());
        }
        match verdict {
            Verdict::Accepted => {
                (record.proof, record.streak) = (record.proof.max(Some(number)), record.streak + 1);
                record.misses.retain(|miss| miss.number > number);
            }
            Verdict::Refused | Verdict::Unknown if record.proof < Some(number) => {
                record.streak = 0;
                let (host, at) = (host.into(), Instant::now());
                record.misses.push(Miss { number, host, is_refusal, at });
            }
            _ => {}
        }
        self.changed.notify_waiters();
    }

    /// The verdict now waits for a person, which need not hold a proven password up.
    pub(super) fn set_aside(&self, number: u64) {
        let mut record = self.record.lock();
        if record.proof.is_some() {
            record.flights.retain(|flight| flight.number != number);
            self.changed.notify_waiters();
        }
    }

    /// It was typed in answer to a question put at `asked`, so the user knew of earlier misses.
    pub(super) fn renew(&self, asked: Instant, first: Option<String>) {
        let mut record = self.record.lock();
        if record.has_missed_enough() {
            record.proof = None;
        }
        record.misses.retain(|miss| miss.at > asked);
        record.is_typed = true;
        record.first = first.map(|host| (host, Instant::now() + PATIENCE));
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.record.lock().is_stopped()
    }

    /// The hosts whose misses count against it.
    pub(super) fn doubters(&self) -> String {
        self.record.lock().doubters()
    }

    pub(super) fn is_proven(&self) -> bool {
        self.record.lock().proof.is_some()
    }

    pub(super) fn was_refused_by(&self, host: &str) -> bool {
        self.record.lock().refused_by.contains(host)
    }
}

impl Record {
    fn awaited(&self) -> impl Iterator<Item = Instant> {
        let now = Instant::now();
        self.flights.iter().map(|flight| flight.due).filter(move |due| *due > now)
    }

    fn has_missed_enough(&self) -> bool {
        match self.proof {
            Some(_) => self.misses.len() >= PROVEN_MISSES,
            None if self.is_typed && self.misses.iter().any(|miss| miss.is_refusal) => true,
            None => self.misses.len() >= UNPROVEN_MISSES,
        }
    }

    fn is_stopped(&self) -> bool {
        self.has_missed_enough() && self.awaited().next().is_none()
    }

    /// When `host` should look again, unless it may go now.
    fn wait_of(&self, host: &str) -> Option<Instant> {
        let room = if self.misses.is_empty() { WIDEST.min(1 + self.streak) } else { 1 };
        if self.awaited().count() >= room {
            return self.awaited().min();
        }
        let (first, due) = self.first.as_ref()?;
        (first != host && *due > Instant::now()).then_some(*due)
    }

    fn begin(&mut self) -> u64 {
        // If every host is slow to refuse, a steady pace would take a typo to many of them.
        let unanswered = if self.proof.is_none() { self.flights.len().min(4) } else { 0 };
        self.begun += 1;
        let due = Instant::now() + PATIENCE * (1 << unanswered);
        self.flights.push(Flight { number: self.begun, due });
        self.begun
    }

    fn doubters(&self) -> String {
        folded(self.misses.iter().map(|miss| miss.host.as_str()))
    }
}

/// Names as ranges, cut to a length that suits a message.
pub(super) fn folded<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort_by(|a, b| natural_order(a, b));
    clipped(&fold_names(names), 400)
}
