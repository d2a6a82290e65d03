//! The user, as one login sees them: slow, and perhaps not there.

use std::time::{Duration, Instant};

use sessmux_secrets::Secret;

use super::Stop;
use crate::ssh::Connection;
use crate::ssh::gate::Turn;
use crate::{Dialogue, Error, Question};

/// No host's `LoginGraceTime` is shorter.
const LEAST_GRACE: Duration = Duration::from_secs(1);

pub(super) struct User<'a> {
    pub(super) dialogue: &'a Dialogue,
    present: bool,
    turn: Option<Turn>,
    /// When the login began on this connection.
    since: Instant,
    /// An answer that came after the host had hung up.
    unsent: Option<(Question, Secret)>,
    hindrances: Vec<String>,
}

impl<'a> User<'a> {
    pub(super) fn new(dialogue: &'a Dialogue, batch_mode: bool) -> Self {
        let present = dialogue.is_attended() && !batch_mode;
        let since = Instant::now();
        Self { dialogue, present, turn: None, since, unsent: None, hindrances: Vec::new() }
    }

    pub(super) fn is_present(&self) -> bool {
        self.present
    }

    pub(super) fn hold(&mut self, turn: Turn) {
        (self.turn, self.since) = (Some(turn), Instant::now());
    }

    /// Lets other hosts shake hands while this one waits for a person.
    pub(super) fn make_way(&mut self) {
        self.turn = None;
    }

    pub(super) async fn ask(&mut self, question: Question) -> Result<Secret, Error> {
        self.make_way();
        self.dialogue.ask(question).await
    }

    /// Asks for something to send. If the host has left meanwhile, the answer is kept for the
    /// next connection, should that start with the same question.
    pub(super) async fn ask_for(
        &mut self,
        connection: &Connection,
        question: Question,
    ) -> Result<Secret, Stop> {
        let answer = match self.unsent.take() {
            Some((asked, answer)) if asked == question => answer,
            _ => self.ask(question.clone()).await?,
        };
        if connection.peer_left() {
            self.unsent = Some((question, answer));
            return Err(Stop::Redial);
        }
        Ok(answer)
    }

    /// Starts afresh if the host grew tired of waiting for the user.
    pub(super) fn check(&self, connection: &Connection) -> Result<(), Stop> {
        if self.turn.is_none() && connection.peer_left() { Err(Stop::Redial) } else { Ok(()) }
    }

    /// Whether the host may have hung up only because it was kept waiting.
    pub(super) fn is_out_of_grace(&self) -> bool {
        self.turn.is_none() && self.since.elapsed() >= LEAST_GRACE
    }

    /// Notes why a credential was of no use, to be told if the login fails.
    pub(super) fn note(&mut self, hindrance: String) {
        if !self.hindrances.contains(&hindrance) {
            self.hindrances.push(hindrance);
        }
    }

    pub(super) fn hindrances(&self) -> Option<String> {
        Some(self.hindrances.join("; ")).filter(|text| !text.is_empty())
    }
}
