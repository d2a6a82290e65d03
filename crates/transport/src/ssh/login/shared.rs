//! Which password a login sends, and when, given the other hosts of its command.

use futures_util::FutureExt;
use sessmux_secrets::{Secret, SecretSource};

use super::password::Passwords;
use super::{Login, Outcome, Stop};
use crate::ssh::connection::Connection;
use crate::ssh::party::{Barred, Verdict};
use crate::{Error, ErrorKind};

/// The host's stored password. It is fetched when first wanted.
#[derive(Default)]
pub(super) enum Stored {
    #[default]
    Unfetched,
    Fetched(Secret),
    /// It was refused or could not be had. Sending it again could lock the account.
    Useless,
    /// Other hosts have refused it.
    Withheld,
}

impl Login<'_> {
    pub(super) fn has_stored(&self, tries: &Passwords) -> bool {
        self.host.password.as_ref().is_some_and(|source| *source != SecretSource::Ask)
            && !tries.stored_sent
            && matches!(self.stored, Stored::Unfetched | Stored::Fetched(_))
    }

    /// The stored password, or else one that is typed for several hosts. With `None`, this host
    /// must ask by itself.
    pub(super) async fn take_password(
        &mut self,
        connection: &Connection,
        tries: &mut Passwords,
    ) -> Result<Option<Secret>, Stop> {
        // A second request for a password may be for a one-time code.
        if tries.attempt.is_some() || tries.has_passed {
            return Ok(None);
        }
        let mut password = self.take_stored(tries).await?;
        if password.is_none() && self.user.is_present() && self.seat.has_company() {
            self.user.make_way();
            let (user, most) = (&self.host.user, self.host.ssh.password_prompts);
            let (typed, attempt) = self.seat.ask(user, most, self.user.dialogue).await?;
            (password, tries.attempt) = (Some(typed), Some(attempt));
        }
        self.user.check(connection)?;
        Ok(password)
    }

    async fn take_stored(&mut self, tries: &mut Passwords) -> Result<Option<Secret>, Stop> {
        let Some(source) = self.host.password.as_ref().filter(|_| self.has_stored(tries)) else {
            return Ok(None);
        };
        if let Stored::Unfetched = self.stored {
            self.stored = match self.fetch(source).await? {
                Ok(password) => password.map_or(Stored::Useless, Stored::Fetched),
                Err(cause) => {
                    self.user.dialogue.notify(&format!("No stored password:\n{cause}"));
                    self.user.note(cause.to_string());
                    Stored::Useless
                }
            };
        }
        let Stored::Fetched(password) = &self.stored else { return Ok(None) };
        let (password, seat) = (password.clone(), self.seat);
        let mut admission = Box::pin(seat.admit(&password));
        let admitted = match admission.as_mut().now_or_never() {
            Some(admitted) => admitted,
            None => {
                self.user.make_way();
                admission.await
            }
        };
        match admitted {
            Ok(attempt) => {
                (tries.stored_sent, tries.attempt) = (true, Some(attempt));
                return Ok(Some(password.clone()));
            }
            Err(Barred::RefusedBefore) => self.drop_stored(),
            Err(Barred::Stopped(hosts)) => {
                self.stored = Stored::Withheld;
                self.user.note(format!(
                    "the stored password was not tried, since {hosts} did not take it and more \
                     refusals could lock the account"
                ));
            }
        }
        Ok(None)
    }

    fn drop_stored(&mut self) {
        self.stored = Stored::Useless;
        self.user.dialogue.notify("The stored password was refused.");
        self.user.note("the stored password was refused".into());
    }

    /// The error for a host that was spared the stored password, if this is one.
    pub(super) fn withheld(&self) -> Option<Error> {
        let why = self.user.hindrances().filter(|_| matches!(self.stored, Stored::Withheld))?;
        Some(Error::new(ErrorKind::Auth, format!("{why}; check it, or leave those hosts out")))
    }

    /// Tells the other hosts how a try ended. `is_sole` says that the password was its only answer.
    pub(super) fn conclude(
        &mut self,
        tries: &mut Passwords,
        outcome: Result<Outcome, Error>,
        is_sole: bool,
    ) -> Result<Outcome, Stop> {
        let Some(mut attempt) = tries.attempt.take() else {
            tries.refused += u32::from(matches!(outcome, Ok(Outcome::Refused(_))));
            return Ok(outcome?);
        };
        match &outcome {
            Ok(Outcome::Refused(_)) => {
                if attempt.is_typed() {
                    tries.refused += 1
                } else {
                    self.drop_stored()
                }
                if is_sole { attempt.verdict = Verdict::Refused } else { attempt.doubt() }
            }
            Ok(_) => (attempt.verdict, tries.has_passed) = (Verdict::Accepted, true),
            Err(error) if error.is_refusal() && is_sole => attempt.verdict = Verdict::Refused,
            // The host's patience may have run out just as its turn came. It still counts as a
            // miss, so a password that no host has taken is not sent more often for this.
            Err(error)
                if error.kind() == ErrorKind::Unreachable
                    && (attempt.is_proven() || self.seat.has_company())
                    && self.user.is_out_of_grace()
                    && !std::mem::replace(&mut self.has_resent, true) =>
            {
                return Err(Stop::Redial);
            }
            Err(_) => {}
        }
        Ok(outcome?)
    }
}
