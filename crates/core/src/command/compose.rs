use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, questions};
use sessmux_vt::Key;

use super::Context;
use super::automate::{Receivers, wait_for_logins};
use super::macros::assignment;
use super::rollout::Campaign;
use crate::phrase::{names_of, names_where};
use crate::session::Audience;
use crate::{Addressees, Error, Input, Refusal, Rollout, Session};

/// The most bytes in a composed text.
pub const COMPOSE_LIMIT: usize = 64 << 10;
const REMEMBERED: usize = 200;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Compose {
    #[command(flatten)]
    receivers: Receivers,
    /// The value of an {ask.LABEL}; may be repeated
    #[arg(long = "set", value_name = "LABEL=VALUE", value_parser = assignment)]
    answers: Vec<(String, String)>,
    #[command(flatten)]
    rollout: Rollout,
    /// In a rollout, a host has failed if one line takes this many seconds
    #[arg(long, value_name = "S", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// One or more lines, with templates such as {name}; a key without it opens the editor
    text: Option<String>,
}

impl Compose {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let is_key = context.is_key();
        let Some(text) = self.text.as_deref().map(|text| text.trim_end_matches('\n')) else {
            // The preview is to show the values that will be sent.
            context.config_or_last().await;
            context.reply.opens_editor = true;
            let usage =
                || Error::Usage("give the TEXT to send; the key `e` opens an editor".into());
            return is_key.then_some(()).ok_or_else(usage);
        };
        let answers = BTreeMap::from_iter(self.answers.iter().cloned());
        check_text(text, &answers)?;
        let config = context.config().await?;
        let (target, sessions) = self.receivers.sessions(context, true)?;
        wait_for_logins(context, &sessions).await;
        let busy = names_where(&sessions, Session::is_pasting);
        if !busy.is_empty() {
            return Err(Error::Failed(format!(
                "nothing was sent: a paste is running on {busy}; wait for its end, or stop it with Ctrl-C"
            )));
        }
        let Addressees { mut ready, unready } = Addressees::among(sessions);
        ready.sort_by_key(|session| session.id() != target.id());
        let mut absent = Absent::default();
        for session in &unready {
            let why = session.admits(&Audience::Program).err();
            absent.add(why.unwrap_or(Refusal::NotConnected), session);
        }
        if ready.is_empty() {
            return Err(Error::Failed(absent.lines().join("\n")));
        }
        check_receivers(context, &target, &ready)?;
        let texts = fill(text, &ready, &config, &answers)?;
        let asking = names_where(&ready, Session::wants_password);
        if !asking.is_empty() && self.rollout != Rollout::default() {
            return Err(Error::Failed(format!(
                "nothing was sent: a rollout starts at a shell, and a password prompt shows on \
                 {asking}; answer that first"
            )));
        }
        // What answers a password prompt is a password.
        let is_kept = is_key && asking.is_empty();
        let enter = Input::Key(Key::from_byte(b'\r'));
        let turns = ready.into_iter().zip(texts);
        let campaign = match self.rollout == Rollout::default() {
            true => {
                for (session, lines) in turns {
                    session.type_lines(&lines).unwrap_or_else(|why| absent.add(why, &session));
                    session.flush();
                }
                None
            }
            false => Some(Campaign::begin(context, &target, turns, absent.lines())?),
        };
        unready.iter().for_each(|session| _ = session.pass_over(&enter));
        if is_kept {
            remember(&mut context.mux.0.composed.lock(), text);
        }
        let Some(campaign) = campaign else {
            context.reply.warnings.extend(absent.lines());
            context.reply.is_partial = !absent.0.is_empty();
            return Ok(());
        };
        let timeout = Duration::from_secs(self.timeout.into());
        context.see_through(&target, Box::pin(campaign.run(self.rollout, timeout, config))).await
    }
}

/// The panes that did not get it, by the reason.
#[derive(Default)]
struct Absent(BTreeMap<String, Vec<Arc<Session>>>);

impl Absent {
    fn add(&mut self, why: Refusal, session: &Arc<Session>) {
        self.0.entry(why.to_string()).or_default().push(session.clone());
    }

    fn lines(&self) -> Vec<String> {
        let line = |(why, sessions): (&String, &Vec<Arc<Session>>)| {
            let which = if sessions.len() == 1 { "which" } else { "each of which" };
            format!("not sent to {}, {which} {why}", names_of(sessions.iter().map(|it| &**it)))
        };
        self.0.iter().map(line).collect()
    }
}

fn check_text(text: &str, answers: &BTreeMap<String, String>) -> Result<(), Error> {
    let fault = if text.len() > COMPOSE_LIMIT {
        format!("the text is over {} KiB; copy it to the hosts as a file", COMPOSE_LIMIT >> 10)
    } else if text.trim().is_empty() {
        "the text is empty".into()
    } else if text.contains(|c: char| c.is_control() && c != '\n') {
        "the text has a tab or another control character, which a shell takes for a key; \
         `send` types those"
            .into()
    } else if let Some(label) = questions(text).iter().find(|it| !answers.contains_key(*it)) {
        format!("{{ask.{label}}} has no value; give one with --set {label}=VALUE")
    } else {
        return Ok(());
    };
    Err(Error::Usage(format!("nothing was sent: {fault}")))
}

fn check_receivers(
    context: &Context,
    target: &Session,
    ready: &[Arc<Session>],
) -> Result<(), Error> {
    let registry = context.mux.lock();
    let tab = registry.panes.contains_key(&target.id()).then(|| registry.tab_of(target.id()));
    if tab.is_some_and(|tab| tab.stage.is_some()) {
        let advice = "wait for its end, or stop it with Ctrl-C";
        return Err(Error::Failed(format!("nothing was sent: a rollout is running; {advice}")));
    }
    drop(registry);
    context.mux.check_agreement(target.id(), ready, context.is_key())?;
    let begun = names_where(ready, Session::is_mid_line);
    let advice = match context.caller.workspace {
        _ if begun.is_empty() => return Ok(()),
        Some(_) => "Esc and then Ctrl-C clears it, and keeps this text",
        None => "Ctrl-C there clears it",
    };
    Err(Error::Failed(format!("nothing was sent: a line is half typed on {begun}; {advice}")))
}

/// The lines for each session, with its host's own values.
fn fill(
    text: &str,
    sessions: &[Arc<Session>],
    config: &Config,
    answers: &BTreeMap<String, String>,
) -> Result<Vec<Vec<String>>, Error> {
    let (mut texts, mut lacking) = (Vec::new(), Vec::new());
    for session in sessions {
        let origin = session.origin();
        let values = config.values(origin.source.host(), answers);
        let line = |line| match values.text(line)? {
            line if line.contains(char::is_control) => {
                Err("a value has a line break or another control character; remove it".to_owned())
            }
            line => Ok(line),
        };
        match text.lines().map(line).collect() {
            Ok(lines) => texts.push(lines),
            Err(why) => lacking.push((&**session, why)),
        }
    }
    let Some((_, why)) = lacking.first() else { return Ok(texts) };
    let names = names_of(lacking.iter().map(|(session, _)| *session));
    Err(Error::Usage(format!("nothing was sent: for {names}, {why}")))
}

fn remember(history: &mut VecDeque<String>, text: &str) {
    history.retain(|old| old != text);
    history.push_front(text.into());
    history.truncate(REMEMBERED);
}
