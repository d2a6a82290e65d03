//! Login by password and by keyboard-interactive.

use russh::client::{AuthResult, KeyboardInteractiveAuthResponse as Response, Prompt};
use sessmux_inventory::{Authentication, Host};

use super::{Login, Outcome, Stop, in_time};
use crate::ssh::connection::{Connection, REPLY_TIMEOUT};
use crate::ssh::party::{Attempt, Verdict};
use crate::{Error, ErrorKind, Question, QuestionKind};

/// A host that sends more rounds of questions than this in one try is broken.
const ROUNDS: usize = 32;

/// The tries made on one connection.
#[derive(Default)]
pub(super) struct Passwords {
    pub(super) stored_sent: bool,
    /// The leave for the password of the try under way, unless this host alone asked for it.
    pub(super) attempt: Option<Attempt>,
    /// Such a password was accepted as an earlier factor.
    pub(super) has_passed: bool,
    /// Counted over both methods, which usually lead to the same password.
    pub(super) refused: u32,
    no_challenges: bool,
    no_password: bool,
}

impl Passwords {
    pub(super) fn can_try(&self, method: Authentication, host: &Host) -> bool {
        let useless =
            if method == Authentication::Password { self.no_password } else { self.no_challenges };
        !useless && self.refused < host.ssh.password_prompts
    }

    pub(super) fn next_factor(&mut self) {
        let Self { stored_sent, has_passed, .. } = *self;
        *self = Self { stored_sent, has_passed, ..Self::default() };
    }

    /// From here on the host may count a failure, whether or not we hear of it.
    fn note_sending(&mut self) {
        self.attempt.iter_mut().for_each(|attempt| attempt.verdict = Verdict::Unknown);
    }

    fn preamble(&self, text: &str) -> String {
        if self.refused == 0 {
            text.into()
        } else {
            format!("That was refused. Try again.\n{text}")
        }
    }
}

impl Login<'_> {
    pub(super) async fn try_password(
        &mut self,
        connection: &mut Connection,
        tries: &mut Passwords,
    ) -> Result<Outcome, Stop> {
        let Host { user, name, .. } = self.host;
        let password = match self.take_password(connection, tries).await? {
            Some(password) => password,
            None if self.user.is_present() => {
                let prompt = format!("Password for {user}@{name}: ");
                let question =
                    Question::new(QuestionKind::Password, &tries.preamble(""), &prompt, false);
                self.user.ask_for(connection, question).await?
            }
            None => {
                if self.withheld().is_none() {
                    self.user.note("a password is needed, but nobody can be asked".into());
                }
                tries.no_password = true;
                return Ok(Outcome::Skipped);
            }
        };
        tries.note_sending();
        self.user.dialogue.conceal(&password);
        let result = in_time(
            REPLY_TIMEOUT,
            connection.handle.authenticate_password(user, password.expose()),
        )
        .await?;
        let outcome = Outcome::of(result.ok(), connection).await;
        self.conclude(tries, outcome, true)
    }

    pub(super) async fn try_challenges(
        &mut self,
        connection: &mut Connection,
        tries: &mut Passwords,
    ) -> Result<Outcome, Stop> {
        let mut answered = 0;
        let start =
            connection.handle.authenticate_keyboard_interactive_start(&self.host.user, None);
        let mut response = in_time(REPLY_TIMEOUT, start).await?.ok();
        for _ in 0..ROUNDS {
            let result = match response {
                Some(Response::InfoRequest { name, instructions, prompts }) => {
                    let heading = [name.trim(), instructions.trim()].join("\n");
                    answered += prompts.len();
                    let answers = self.answer_all(connection, tries, &heading, &prompts).await?;
                    tries.note_sending();
                    let reply =
                        connection.handle.authenticate_keyboard_interactive_respond(answers);
                    response = in_time(REPLY_TIMEOUT, reply).await?.ok();
                    continue;
                }
                Some(Response::Success) => Some(AuthResult::Success),
                Some(Response::Failure { remaining_methods, partial_success }) => {
                    Some(AuthResult::Failure { remaining_methods, partial_success })
                }
                None => None,
            };
            let outcome = Outcome::of(result, connection).await;
            if answered > 0 {
                return self.conclude(tries, outcome, answered == 1);
            }
            tries.no_challenges |= matches!(outcome, Ok(Outcome::Refused(_)));
            return Ok(outcome?);
        }
        Err(Error::new(ErrorKind::Auth, "the host's questions never end; see its log").into())
    }

    async fn answer_all(
        &mut self,
        connection: &Connection,
        tries: &mut Passwords,
        heading: &str,
        prompts: &[Prompt],
    ) -> Result<Vec<String>, Stop> {
        if prompts.is_empty() {
            self.user.dialogue.notify(heading);
        }
        let mut answers = Vec::new();
        for Prompt { prompt, echo } in prompts {
            let is_password = !echo && asks_for_password(heading, prompt);
            if is_password && let Some(password) = self.take_password(connection, tries).await? {
                answers.push(password);
                continue;
            }
            let (above, prompt) =
                prompt.trim_end_matches(['\r', '\n']).rsplit_once('\n').unwrap_or(("", prompt));
            if !self.user.is_present() {
                if let Some(error) = self.withheld() {
                    return Err(error.into());
                }
                let before = self.user.hindrances().map(|text| text + "; ").unwrap_or_default();
                let message = format!(
                    "{before}the host asks \"{}\", but nobody can be asked; log in from a terminal",
                    prompt.trim()
                );
                return Err(Error::new(ErrorKind::Auth, message).into());
            }
            tries.attempt.iter().for_each(Attempt::set_aside);
            // The first line is ours, so that a host cannot pass its question off as another's.
            let asker = format!("{}@{} asks:", self.host.user, self.host.name);
            let lines =
                [asker.as_str(), if answers.is_empty() { heading.trim() } else { "" }, above];
            let preamble =
                lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            let kind = if is_password { QuestionKind::Password } else { QuestionKind::Challenge };
            let question = Question::new(kind, &tries.preamble(&preamble), prompt, *echo);
            answers.push(self.user.ask_for(connection, question).await?);
        }
        let hidden = answers.iter().zip(prompts).filter(|(_, prompt)| !prompt.echo);
        hidden.for_each(|(answer, _)| self.user.dialogue.conceal(answer));
        Ok(answers.iter().map(|answer| answer.expose().into()).collect())
    }
}

/// Whether this is plainly the account's password. A doubt only means that the user is asked.
fn asks_for_password(heading: &str, prompt: &str) -> bool {
    let heading = heading.to_lowercase();
    let other = ["one-time", "one time", "otp", "code", "token", "factor", "expired"];
    let prompt = prompt.to_lowercase();
    let words: Vec<_> = prompt.trim().trim_end_matches(':').split_whitespace().collect();
    !other.iter().any(|word| heading.contains(word))
        && match words[..] {
            ["password"] | ["enter" | "login" | "ldap" | "unix", "password"] => true,
            ["password", "for", account] => account.contains('@'),
            [owner, "password"] => owner.ends_with("'s"),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::asks_for_password;

    #[test]
    fn only_the_accounts_password_is_recognised() {
        for prompt in ["Password: ", "password:", "Password for ann@code1:", "ann@new's password: "]
        {
            assert!(asks_for_password("", prompt), "{prompt}");
        }
        for prompt in [
            "Verification code: ",
            "One-time password (OATH) for `ann': ",
            "OTP Password:",
            "Password for token:",
            "New password: ",
            "Current password: ",
            "Password & verification code: ",
        ] {
            assert!(!asks_for_password("", prompt), "{prompt}");
        }
        assert!(!asks_for_password("Enter your one-time code", "Password: "));
    }
}
