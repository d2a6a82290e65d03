//! One question for the password of many hosts. Its answer goes only to the hosts that it names.

use std::collections::HashSet;
use std::sync::Arc;

use sessmux_secrets::Secret;
use tokio::time::{Instant, timeout};

use super::trial::{PATIENCE, Trial, folded};
use super::{Attempt, Barred, Member, Seat, State, Verdict};
use crate::joint::Joint;
use crate::{Dialogue, Error, ErrorKind, Question, QuestionKind};

pub(super) struct Round {
    id: u64,
    asked: Instant,
    answer: Arc<Joint<Secret>>,
    /// There is one once it is answered.
    trial: Option<Arc<Trial>>,
    named: HashSet<String>,
    /// Those of them that may still get the answer.
    left: HashSet<String>,
    has_served: bool,
}

impl Round {
    fn is_open(&self) -> bool {
        !self.left.is_empty() && !self.trial.as_ref().is_some_and(|trial| trial.is_stopped())
    }
}

impl Seat {
    /// Waits for a typed password that the host may be sent. It gives up after `tries` answers in
    /// a row that no host took.
    pub(in crate::ssh) async fn ask(
        self: &Arc<Self>,
        user: &str,
        tries: u32,
        dialogue: &Dialogue,
    ) -> Result<(Secret, Attempt), Error> {
        loop {
            let (id, answer) = self.round(user, tries, dialogue).await?;
            let password = answer.wait(dialogue).await.inspect_err(|_| {
                // On one terminal the user has declined for all, and must not have to again.
                if self.party.is_batch {
                    self.account.state.lock().decline(id);
                }
            })?;
            let Some(trial) = self.account.state.lock().start_trial(id, &password) else {
                continue;
            };
            match self.attempt(trial, Some(id)).await {
                Ok(attempt) => return Ok((password, attempt)),
                Err(Barred::RefusedBefore) => {
                    self.account.state.lock().note_refusal(id, &self.name)
                }
                Err(Barred::Stopped(_)) => {}
            }
        }
    }

    async fn round(
        &self,
        user: &str,
        tries: u32,
        dialogue: &Dialogue,
    ) -> Result<(u64, Arc<Joint<Secret>>), Error> {
        if let Some(round) = self.account.state.lock().join(&self.name, tries)? {
            return Ok(round);
        }
        // The tries under way tell which other hosts need the new question.
        let _ = timeout(PATIENCE, self.account.busy.below(1)).await;
        let mut state = self.account.state.lock();
        if let Some(round) = state.join(&self.name, tries)? {
            return Ok(round);
        }
        let (named, why) = self.audience(&state);
        let question = state.question(user, &named, why);
        let answer =
            Arc::new(Joint::start(
                dialogue,
                |dialogue| async move { dialogue.ask(question).await },
            ));
        let (id, asked, left) = (state.tick(), Instant::now(), named.clone());
        let round = Round {
            id,
            asked,
            answer: answer.clone(),
            trial: None,
            named,
            left,
            has_served: false,
        };
        state.rounds.push(round);
        Ok((id, answer))
    }

    /// The hosts that may yet need a password and have none coming, and why if it was stored.
    fn audience(&self, state: &State) -> (HashSet<String>, Option<String>) {
        let trial = self.stored.lock().clone();
        let is_proven = trial.as_ref().is_some_and(|trial| trial.is_proven());
        let is_stopped = trial.as_ref().is_some_and(|trial| trial.is_stopped());
        let doubters = trial.filter(|_| is_stopped || !is_proven).map(|trial| trial.doubters());
        let doubters = doubters.filter(|hosts| !hosts.is_empty());
        let own = state.members.get(&self.name).and_then(|member| member.stored.as_ref());
        // Sources that differ may hold the same password, which shows only once they are read.
        let may_need = |member: &Member| match &member.stored {
            Some(stored) if member.asked.is_none() => {
                is_stopped || !is_proven && Some(stored) == own
            }
            _ => true,
        };
        let named = state.members.iter().filter(|(name, member)| {
            (member.seats > 0 && !member.has_passed || !member.has_started)
                && may_need(member)
                && !state.rounds.iter().any(|round| round.left.contains(*name))
        });
        let named = named.map(|(name, _)| name.clone()).collect();
        (named, doubters.map(|hosts| format!("The stored password was refused by {hosts}.")))
    }
}

impl Attempt {
    /// The host refused the password or another answer that went with it, so it is asked anew, and
    /// may get the same again.
    pub(in crate::ssh) fn doubt(mut self) {
        self.verdict = Verdict::Unknown;
        if let Some(round) = self.round {
            self.seat.account.state.lock().note_refusal(round, &self.seat.name);
        }
    }
}

/// The id of a round, and its question.
type Joined = (u64, Arc<Joint<Secret>>);

impl State {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn join(&mut self, name: &str, tries: u32) -> Result<Option<Joined>, Error> {
        for round in self.rounds.extract_if(.., |round| !round.is_open()) {
            for name in &round.named {
                let Some(member) = self.members.get_mut(name) else { continue };
                member.wasted = if round.has_served { 0 } else { member.wasted.saturating_add(1) };
            }
        }
        let now = self.tick();
        let member = self.members.get_mut(name).expect("only members share questions");
        member.asked.get_or_insert(now);
        member.has_passed = false;
        if member.wasted >= tries {
            let message = "not tried further, since no answer to the shared password question was \
                           accepted and more refusals could lock the account; check the password";
            return Err(Error::new(ErrorKind::Auth, message));
        }
        let round = self.rounds.iter().find(|round| round.left.contains(name));
        Ok(round.map(|round| (round.id, round.answer.clone())))
    }

    fn question(&mut self, user: &str, named: &HashSet<String>, why: Option<String>) -> Question {
        let names = || named.iter().map(String::as_str);
        let refusers = folded(names().filter(|name| {
            self.members.get_mut(*name).is_some_and(|it| std::mem::take(&mut it.has_refused))
        }));
        let mut preamble = match refusers.as_str() {
            "" => why.unwrap_or_default(),
            hosts => format!("That was refused by {hosts}."),
        };
        let prompt = match named.len() {
            1 => format!("Password for {user}@{}: ", folded(names())),
            count => {
                let first = self.first_of(named).unwrap_or_default();
                preamble += &format!("\nFor {}; {first} tries it first.", folded(names()));
                format!("Password for {user} on {count} hosts: ")
            }
        };
        Question::new(QuestionKind::Password, &preamble, &prompt, false)
    }

    /// The one that has waited longest.
    fn first_of(&self, names: &HashSet<String>) -> Option<String> {
        let waiting = names.iter().filter_map(|name| {
            Some((self.members.get(name).filter(|member| member.seats > 0)?.asked?, name))
        });
        waiting.min().map(|(_, name)| name.clone())
    }

    /// The first waiter to hear the answer starts it. `None` if the round is over.
    fn start_trial(&mut self, id: u64, password: &Secret) -> Option<Arc<Trial>> {
        let index = self.rounds.iter().position(|round| round.id == id)?;
        if self.rounds[index].trial.is_none() {
            let trial = self.trial_of(password);
            let left = self.rounds[index].left.iter();
            for name in Vec::from_iter(left.filter(|name| trial.was_refused_by(name)).cloned()) {
                self.note_refusal(id, &name);
            }
            let Round { asked, left, .. } = &self.rounds[index];
            if !left.is_empty() {
                trial.renew(*asked, self.first_of(left));
            }
            self.rounds[index].trial = Some(trial);
        }
        self.rounds[index].trial.clone()
    }

    pub(super) fn note_success(&mut self, id: u64) {
        self.rounds.iter_mut().filter(|it| it.id == id).for_each(|it| it.has_served = true);
    }

    pub(super) fn note_refusal(&mut self, id: u64, name: &str) {
        self.rounds.iter_mut().filter(|it| it.id == id).for_each(|it| _ = it.left.remove(name));
        self.members.get_mut(name).into_iter().for_each(|member| member.has_refused = true);
    }

    fn decline(&mut self, id: u64) {
        for round in self.rounds.extract_if(.., |round| round.id == id) {
            for name in &round.named {
                self.members.get_mut(name).into_iter().for_each(|it| it.wasted = u32::MAX);
            }
        }
    }

    /// The host's login is over. An answer that no other host may get is wiped.
    pub(super) fn forget(&mut self, name: &str) {
        self.rounds.retain_mut(|round| {
            round.named.remove(name);
            round.left.remove(name);
            !round.left.is_empty()
        });
    }
}
