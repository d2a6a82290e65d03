//! Playing the steps of a login, a logout or a macro.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sessmux_core::is_password_prompt;
use sessmux_inventory::{Action, Next, Rules, Step};
use sessmux_secrets::{Secret, SecretSource};

use crate::command::Prompt;
use crate::expect::{Expect, Miss, SETTLE, after};
use crate::feed::{self, Then};
use crate::local;
use crate::matcher::Pattern;

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// Jumps can make a loop, which ends after this many steps.
const MOST_STEPS: usize = 1000;
/// How long a prompt may still show after a command was sent ahead of it.
const LAG: Duration = Duration::from_secs(2);

pub(crate) struct Player<'a> {
    expect: &'a mut Expect,
    /// Such as `login` or `macro uptime`.
    title: &'a str,
    answers: BTreeMap<String, String>,
    /// In a login: the prompt, after which no password is due any more.
    prompt: Option<Prompt>,
    /// The steps that have sent their secret.
    spent: BTreeSet<usize>,
    /// A command was sent with no wait, so a prompt may be the one that it is typed at.
    sent_blindly: bool,
    /// The last line at each match, and how many of these came before the last secret.
    answered: (Vec<String>, usize),
    /// In a macro for a paced host: its rules, by which text goes line by line.
    paced: Option<Rules>,
    /// What the local commands printed.
    pub(crate) output: String,
}

/// Why the steps did not reach their end.
pub(crate) struct Stop {
    /// One line.
    pub(crate) why: String,
    pub(crate) is_miss: bool,
}

impl From<String> for Stop {
    fn from(why: String) -> Self {
        Self { why, is_miss: false }
    }
}

impl Stop {
    /// With the last output, if that is what went wrong.
    pub(crate) fn in_full(self, expect: &Expect) -> String {
        if self.is_miss { self.why + &expect.last_output() } else { self.why }
    }
}

impl<'a> Player<'a> {
    pub(crate) fn new(
        expect: &'a mut Expect,
        title: &'a str,
        answers: BTreeMap<String, String>,
    ) -> Self {
        Self {
            expect,
            title,
            answers,
            prompt: None,
            spent: BTreeSet::new(),
            sent_blindly: false,
            answered: Default::default(),
            paced: None,
            output: String::new(),
        }
    }

    pub(crate) fn logging_in(self, prompt: Prompt) -> Self {
        Self { prompt: Some(prompt), ..self }
    }

    pub(crate) fn pacing_by(self, rules: Rules) -> Self {
        Self { paced: rules.is_paced().then_some(rules), ..self }
    }

    pub(crate) fn lines_before_secret(self) -> Vec<String> {
        let (lines, count) = self.answered;
        lines.into_iter().take(count).filter(|line| !line.is_empty()).collect()
    }

    pub(crate) async fn play(&mut self, steps: &[Step]) -> Result<(), Stop> {
        let mut index = 0;
        for _ in 0..MOST_STEPS.max(steps.len() + 1) {
            let Some(step) = steps.get(index) else { return Ok(()) };
            let place = match steps.len() {
                1 => self.title.into(),
                count => format!("{} step {}/{count}", self.title, index + 1),
            };
            let then = match step.on_match {
                Next::Step(next) => Then::of(steps.get(next)),
                _ => Then::End,
            };
            let next = self.step(step, index, &place, then).await;
            match next.map_err(|stop| Stop { why: format!("{place}: {}", stop.why), ..stop })? {
                Next::Step(next) => index = next,
                Next::Close => {
                    self.expect.keys.line.hang_up();
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
        Err(format!("{} was stopped after {MOST_STEPS} steps; its jumps make a loop", self.title)
            .into())
    }

    async fn step(
        &mut self,
        step: &Step,
        index: usize,
        place: &str,
        then: Then,
    ) -> Result<Next, Stop> {
        let is_secret = sends_secret(step);
        let mut secret = None;
        loop {
            if let Some(pattern) = &step.expect {
                let (pattern, timeout) =
                    (Pattern::new(pattern)?, step.timeout.unwrap_or(USUAL_TIMEOUT));
                self.expect.keys.say(&format!("{place}: waiting for {pattern}"));
                let waited = self.wait(&pattern, timeout, is_secret).await;
                match (waited, step.on_timeout) {
                    (Ok(true), _) => {
                        self.sent_blindly = false;
                        self.answered.0.push(self.expect.matcher.last_line().trim_end().into());
                    }
                    (Ok(false) | Err(Miss::Timeout), Some(next)) => return Ok(next),
                    (Ok(false), None) => {
                        let why =
                            format!("the prompt came before {pattern}, so the secret was not sent");
                        return Err(Stop { why, is_miss: true });
                    }
                    (Err(miss), _) => {
                        let why = self.expect.explain(&miss, &pattern.to_string(), timeout);
                        return Err(Stop { why, is_miss: true });
                    }
                }
            } else if is_secret || matches!(step.action, Some(Action::Send(_))) {
                // What showed before cannot be the answer.
                self.expect.matcher.consume_all();
                self.sent_blindly |=
                    !matches!(&step.action, Some(Action::Send(text)) if text.trim().is_empty());
            }
            self.expect.keys.say(place);
            if !is_secret {
                self.act(step, place, then).await?;
                return Ok(step.on_match);
            }
            let fetched = match secret.take() {
                Some(secret) => secret,
                None => self.fetch(step, index).await?,
            };
            // Unlocking a vault takes time, in which the question may have passed.
            if step.expect.is_none() || self.is_still_asking().await? {
                self.expect.keys.line.set_in_doubt(self.prompt.is_some());
                self.answered.1 = self.answered.0.len();
                self.expect.keys.send_secret(&fetched, "\r")?;
                self.await_pacing().await?;
                return Ok(step.on_match);
            }
            secret = Some(fetched);
        }
    }

    /// False if the host's prompt shows that the login is over without the secret.
    async fn wait(
        &mut self,
        pattern: &Pattern,
        timeout: Duration,
        is_secret: bool,
    ) -> Result<bool, Miss> {
        let prompt = self.prompt.as_ref().filter(|_| is_secret);
        let patterns = Vec::from_iter(
            [pattern.clone()].into_iter().chain(prompt.map(|it| it.pattern.clone())),
        );
        let due = after(timeout);
        while self.expect.expect_settled(&patterns, due).await?.index != 0 {
            if !self.sent_blindly || self.expect.is_quiet(LAG).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the match is on a line that still waits for an answer, unlike that of a banner.
    async fn is_still_asking(&mut self) -> Result<bool, String> {
        let due = after(10 * SETTLE);
        let has_passed = |expect: &Expect| {
            let line = expect.matcher.recent().trim_end().rsplit('\n').next().unwrap_or_default();
            let later = expect.matcher.unread().split_once('\n').map(|(_, later)| later);
            later.is_some_and(|later| !later.trim().is_empty() || !is_password_prompt(line))
        };
        while !has_passed(self.expect) && after(Duration::ZERO) < due {
            match self.expect.is_quiet(SETTLE / 2).await {
                Ok(true) => break,
                Ok(false) => {}
                Err(miss) => return Err(self.expect.explain(&miss, "the question", SETTLE)),
            }
        }
        Ok(!has_passed(self.expect))
    }

    async fn fetch(&mut self, step: &Step, index: usize) -> Result<Secret, String> {
        let (line, context) = (&self.expect.keys.line, &self.expect.keys.context);
        if self.prompt.is_some() && self.spent.is_empty() && line.is_in_doubt() {
            return Err("the last login may have been refused, so the secret was not sent again; type it, or reconnect".into());
        }
        if !self.spent.insert(index) && self.prompt.is_some() {
            return Err(
                "the secret was asked for again, and is sent only once; type it yourself".into()
            );
        }
        let source = match &step.action {
            Some(Action::Secret(secret)) => {
                context.config.values(line.host(), &self.answers).secret(secret)?
            }
            _ => stored_password(line.host())?.clone(),
        };
        let question = match self.expect.matcher.last_line().trim() {
            "" => "Secret:",
            question => question,
        };
        // A master password may be asked for again, and must not be typed at the host meanwhile.
        let _interview = line.session().interview();
        context.secret(&source, question).await
    }

    async fn act(&mut self, step: &Step, place: &str, then: Then) -> Result<(), String> {
        let keys = self.expect.keys.clone();
        let template = match &step.action {
            Some(Action::Send(template) | Action::Local(template)) => template,
            Some(Action::Sleep(time)) => return self.sleep(*time).await,
            _ => return Ok(()),
        };
        let interview = keys.line.session().interview();
        for label in sessmux_inventory::questions(template) {
            keys.context.fill(&mut self.answers, label).await?;
        }
        drop(interview);
        let values = keys.context.config.values(keys.line.host(), &self.answers);
        if let Some(Action::Send(_)) = step.action {
            let text = values.text(template)?;
            if let Some(rules) = &self.paced {
                return feed::send_step(self.expect, rules, text, place, then).await;
            }
            keys.send(text)?;
            return self.await_pacing().await;
        }
        let limit = step.timeout.unwrap_or(local::TIME_LIMIT);
        self.output += &local::run(&values.command(template)?, &keys.context.config, limit).await?;
        Ok(())
    }

    async fn await_pacing(&mut self) -> Result<(), String> {
        let sent = self.expect.await_pacing().await;
        sent.map_err(|miss| self.expect.explain(&miss, "the text to go out", Duration::ZERO))
    }

    /// Reads meanwhile, so that the pane goes on and an ended session ends the steps.
    async fn sleep(&mut self, time: Duration) -> Result<(), String> {
        let due = after(time);
        while after(Duration::ZERO) < due {
            match self.expect.read(due).await {
                Ok(_) | Err(Miss::Timeout) => {}
                Err(miss) => return Err(self.expect.explain(&miss, "the next step", time)),
            }
        }
        Ok(())
    }
}

pub(crate) fn sends_secret(step: &Step) -> bool {
    matches!(step.action, Some(Action::Secret(_) | Action::Password))
}

pub(crate) fn stored_password(
    host: Option<&sessmux_inventory::Host>,
) -> Result<&SecretSource, String> {
    host.and_then(|host| host.password.as_ref())
        .ok_or_else(|| "no password is stored; set `password` for the host".into())
}
