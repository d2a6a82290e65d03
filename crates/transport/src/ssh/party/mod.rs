//! The hosts of one command, which must not lock a shared account by all sending a wrong password.

mod round;
mod trial;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use parking_lot::Mutex;
use sessmux_inventory::{Authentication, Host, Protocol};
use sessmux_secrets::{Secret, SecretSource};

use self::round::Round;
use self::trial::Trial;
pub(super) use self::trial::{Barred, Verdict};
use super::count::{Count, Counted};

/// The default has no members: it paces stored passwords, and shares no question.
#[derive(Default)]
pub(crate) struct Party {
    /// Its hosts come a few at a time, so a pause between logins is not the end.
    is_batch: bool,
    /// Its one member logs in many times.
    repeats: bool,
    accounts: Mutex<HashMap<String, Arc<Account>>>,
}

/// What the hosts with one user name share.
#[derive(Default)]
struct Account {
    state: Mutex<State>,
    /// Hosts that are trying a password, or are in line to.
    busy: Count,
}

#[derive(Default)]
struct State {
    /// The only hosts that may get a typed password.
    members: HashMap<String, Member>,
    seats: usize,
    /// By a hash, so that a password is not kept for being refused.
    trials: HashMap<u64, Arc<Trial>>,
    hasher: RandomState,
    rounds: Vec<Round>,
    clock: u64,
}

#[derive(Default)]
struct Member {
    stored: Option<SecretSource>,
    has_started: bool,
    seats: usize,
    /// When it first wanted a typed password, by the account's clock.
    asked: Option<u64>,
    /// It has taken a password, and keeps its seat only until its shell has started.
    has_passed: bool,
    /// It did not take the last answer.
    has_refused: bool,
    /// Answers in a row that were meant for it and let no host in.
    wasted: u32,
}

/// One login's place in a party.
pub(crate) struct Seat {
    party: Arc<Party>,
    account: Arc<Account>,
    name: String,
    is_member: bool,
    /// The trial of its stored password.
    stored: Mutex<Option<Arc<Trial>>>,
}

/// Leave to send a password once. Dropping it tells the other hosts the verdict.
pub(super) struct Attempt {
    seat: Arc<Seat>,
    trial: Arc<Trial>,
    number: u64,
    /// The question that it was typed for.
    round: Option<u64>,
    pub(super) verdict: Verdict,
    _busy: Counted,
}

impl Party {
    pub(crate) fn new<'a>(hosts: impl IntoIterator<Item = &'a Host>, is_batch: bool) -> Self {
        let mut accounts = HashMap::<String, Arc<Account>>::new();
        for host in hosts.into_iter().filter(|host| may_ask(host)) {
            let stored = host.password.clone().filter(|source| *source != SecretSource::Ask);
            let mut state = accounts.entry(host.user.clone()).or_default().state.lock();
            state.members.insert(host.name.clone(), Member { stored, ..Member::default() });
        }
        Self { is_batch, repeats: false, accounts: accounts.into() }
    }

    pub(crate) fn repeating(host: &Host) -> Self {
        Self { repeats: true, ..Self::new([host], true) }
    }

    pub(crate) fn seat(self: &Arc<Self>, host: &Host) -> Arc<Seat> {
        self.seat_as(host, true)
    }

    /// A jump host gets no password that was typed for others, even if it is one of them too.
    pub(super) fn seat_for_hop(self: &Arc<Self>, hop: &Host) -> Arc<Seat> {
        self.seat_as(hop, self.repeats)
    }

    fn seat_as(self: &Arc<Self>, host: &Host, may_share: bool) -> Arc<Seat> {
        let account = self.accounts.lock().entry(host.user.clone()).or_default().clone();
        let mut state = account.state.lock();
        state.seats += 1;
        let member = state.members.get_mut(&host.name).filter(|_| may_share);
        let is_member = member.is_some();
        if let Some(member) = member {
            (member.has_started, member.has_passed) = (true, false);
            member.seats += 1;
        }
        drop(state);
        let (party, name) = (self.clone(), host.name.clone());
        Arc::new(Seat { party, account, name, is_member, stored: Mutex::default() })
    }
}

fn may_ask(Host { protocol, ssh, .. }: &Host) -> bool {
    *protocol == Protocol::Ssh
        && ssh.openssh.is_none()
        && !ssh.batch_mode
        && ssh.authentications.iter().any(|method| *method != Authentication::PublicKey)
}

impl State {
    fn trial_of(&mut self, password: &Secret) -> Arc<Trial> {
        self.trials.entry(self.hasher.hash_one(password.expose())).or_default().clone()
    }
}

impl Seat {
    pub(super) fn party(&self) -> &Arc<Party> {
        &self.party
    }

    /// Whether there are other logins to share a question with.
    pub(super) fn has_company(&self) -> bool {
        self.is_member && (self.party.repeats || self.account.state.lock().members.len() > 1)
    }

    /// Waits until the host may be sent its stored password.
    pub(super) async fn admit(self: &Arc<Self>, password: &Secret) -> Result<Attempt, Barred> {
        let trial = self.account.state.lock().trial_of(password);
        *self.stored.lock() = Some(trial.clone());
        self.attempt(trial, None).await
    }

    async fn attempt(
        self: &Arc<Self>,
        trial: Arc<Trial>,
        round: Option<u64>,
    ) -> Result<Attempt, Barred> {
        let _busy = self.account.busy.enter();
        let number = trial.admit(&self.name).await?;
        Ok(Attempt { seat: self.clone(), trial, number, round, verdict: Verdict::Unsent, _busy })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let state = &mut *self.account.state.lock();
        state.seats -= 1;
        if let Some(member) = state.members.get_mut(&self.name).filter(|_| self.is_member) {
            member.seats -= 1;
            if member.seats == 0 && !self.party.is_batch {
                (member.asked, member.has_refused, member.wasted) = (None, false, 0);
                state.forget(&self.name);
            }
        }
        if state.seats == 0 && !self.party.is_batch {
            state.rounds.clear();
            if state.members.values().all(|member| member.has_started) {
                state.trials.clear();
            }
        }
    }
}

impl Attempt {
    pub(super) fn is_typed(&self) -> bool {
        self.round.is_some()
    }

    pub(super) fn is_proven(&self) -> bool {
        self.trial.is_proven()
    }

    /// The host has further questions for the user before its verdict.
    pub(super) fn set_aside(&self) {
        self.trial.set_aside(self.number);
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        // Under this lock, so that those who are woken find the round up to date.
        let mut state = self.seat.account.state.lock();
        self.trial.settle(self.number, &self.seat.name, self.verdict);
        if let Some(member) = state.members.get_mut(&self.seat.name) {
            member.has_passed |= self.seat.is_member && self.verdict == Verdict::Accepted;
        }
        match (self.round, self.verdict) {
            (Some(round), Verdict::Accepted) => state.note_success(round),
            (Some(round), Verdict::Refused) => state.note_refusal(round, &self.seat.name),
            _ => {}
        }
    }
}
