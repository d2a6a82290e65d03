//! A session in a script's hands: opening it, and sending to it.

mod close;
mod screen;
mod waits;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sessmux_core::Line;
use sessmux_inventory::{Host, Protocol, Rules};
use sessmux_secrets::Environment;
use sessmux_transport::{Ending, Link, Process, Program};
use sessmux_vt::Size;
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::JoinSet;

pub(super) use close::Parting;
pub(super) use waits::sleep;

use super::realm::Realm;
use super::secrets::Wanted;
use super::{Cause, Failure};
use crate::command::Prompt;
use crate::expect::Expect;
use crate::keys::Keys;
use crate::{login, triggers};

pub(super) const USUAL_SIZE: Size = Size { columns: 200, rows: 50 };
const MOST_SESSIONS: usize = 1000;

pub(super) struct Session {
    pub(super) keys: Keys,
    pub(super) rules: Rules,
    /// It is a live pane, which outlives the script.
    pub(super) is_borrowed: bool,
    /// It is the run's own host, which the report names anyway.
    is_subject: bool,
    is_closed: AtomicBool,
    /// Nothing has been waited for since the last input.
    spoke_last: AtomicBool,
    ear: Mutex<Ear>,
}

/// What a wait needs, and holds while it lasts.
pub(super) struct Ear {
    pub(super) expect: Expect,
    /// That of the last command, with the pattern that it was given.
    prompt: Option<(Option<String>, Prompt)>,
    /// `wait` has let text go that no match had consumed.
    has_lost_text: bool,
    /// What carries the bytes and watches for triggers. Dropping it hangs up.
    tasks: JoinSet<()>,
    process: Option<Process>,
    /// How a local program ended after the hang-up.
    reaped: Option<Ending>,
}

impl Session {
    /// Opens a session on `host`, and goes through its login steps.
    pub(super) async fn connect(
        realm: &Realm,
        host: Host,
        size: Size,
        is_subject: bool,
    ) -> Result<Arc<Self>, Failure> {
        let context = &realm.context;
        let environment = match host.protocol {
            Protocol::Local => realm.environment_for_programs(),
            _ => context.config.environment().clone(),
        };
        let mask = sessmux_secrets::Mask::default();
        let dialogue = context.dialogue.clone().masking(Some(&mask));
        let link = context.connector.open(&host, size, &environment, &dialogue).await?;
        let session = Self::carry(realm, link, size, "", Some((host, mask)), is_subject)?;
        let mut ear = session.ear.lock().await;
        let steps = login::log_in(&mut ear.expect, &session.rules);
        if let Err(why) = realm.halt.unless_stopped(steps).await.unwrap_or_else(|it| Err(it.into()))
        {
            let cause = if why.is_refused_login() { Cause::Auth } else { Cause::Other };
            let why = session.named(why.in_full(&ear.expect));
            drop(ear);
            _ = session.close(realm, Parting::HangUp).await;
            return Err(Failure::new(cause, why));
        }
        // A last step that only waits has taken the prompt, which the script may wait for too.
        if session.rules.login.last().is_some_and(|step| step.action.is_none()) {
            ear.expect.matcher.unconsume_last_line();
        }
        drop(ear);
        Ok(session)
    }

    pub(super) async fn spawn(
        realm: &Realm,
        argv: Vec<String>,
        size: Size,
        environment: &Environment,
    ) -> Result<Arc<Self>, String> {
        let name = argv.first().cloned().unwrap_or_default();
        let link = sessmux_transport::spawn(&Program::command(argv), size, environment).await;
        Self::carry(realm, link.map_err(|error| error.to_string())?, size, &name, None, false)
    }

    pub(super) fn of_pane(realm: &Realm, keys: Keys) -> Result<Arc<Self>, String> {
        Self { is_borrowed: true, ..Self::new(keys, true) }.register(realm)
    }

    fn carry(
        realm: &Realm,
        mut link: Link,
        size: Size,
        name: &str,
        host: Option<(Host, sessmux_secrets::Mask)>,
        is_subject: bool,
    ) -> Result<Arc<Self>, String> {
        let (context, process) = (&realm.context, link.process.take());
        let (connector, config) = (context.connector.clone(), context.config.clone());
        let (host, of_login) = host.unzip();
        let (line, carry) = Line::without_pane(link, size, name, host, connector, config);
        of_login.iter().chain([&context.mask]).for_each(|it| line.session().mask().add_all(it));
        let mut session = Self::new(Keys::new(line, context.clone(), None), is_subject);
        let ear = session.ear.get_mut();
        ear.process = process;
        ear.tasks.spawn(triggers::watch(&session.keys.line, &session.rules, context));
        ear.tasks.spawn(async { drop(carry.await) });
        session.register(realm)
    }

    fn new(keys: Keys, is_subject: bool) -> Self {
        let rules = keys.rules();
        let (prompt, has_lost_text, tasks, process, reaped) = Default::default();
        let expect = Expect::new(keys.clone());
        Self {
            keys,
            rules,
            is_borrowed: false,
            is_subject,
            is_closed: false.into(),
            spoke_last: false.into(),
            ear: Ear { expect, prompt, has_lost_text, tasks, process, reaped }.into(),
        }
    }

    fn register(self, realm: &Realm) -> Result<Arc<Self>, String> {
        let mut sessions = realm.sessions.lock();
        sessions.retain(|it| it.keys.line.ending().is_none());
        if sessions.len() >= MOST_SESSIONS {
            return Err(format!("a script may have {MOST_SESSIONS} sessions open; close some"));
        }
        let session = Arc::new(self);
        sessions.push(session.clone());
        Ok(session)
    }

    pub(super) fn name(&self) -> &str {
        self.keys.line.session().label()
    }

    pub(super) fn send(&self, text: Vec<u8>) -> Result<(), String> {
        self.speak(|| self.keys.send(text))
    }

    pub(super) async fn send_secret(
        &self,
        realm: &Realm,
        wanted: &Wanted,
        end: &str,
    ) -> Result<(), String> {
        let shown = realm.context.mask.text(self.keys.line.session().cursor_line().trim());
        let _interview = self.keys.line.session().interview();
        let secret = realm.shared.secrets.fetch(wanted, &shown, &realm.context).await?;
        self.speak(|| self.keys.send_secret(&secret, end))
    }

    fn speak(&self, send: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
        self.check_open()?;
        self.spoke_last.store(true, Ordering::Relaxed);
        self.keys.context.script_inputs.fetch_add(1, Ordering::Relaxed);
        send().map_err(|why| match self.keys.line.ending() {
            Some(ending) => self.named(format!("cannot send, as the session ended ({ending})")),
            None => why,
        })
    }

    pub(super) fn check_open(&self) -> Result<(), String> {
        match self.is_closed.load(Ordering::Relaxed) {
            true if self.is_borrowed => Err("the pane was handed back to the user".into()),
            true => Err(self.named("the session was closed".into())),
            false => Ok(()),
        }
    }

    /// A handler runs inside a wait, so a wait inside a handler would never end.
    pub(super) fn listen(&self, realm: &Realm) -> Result<MutexGuard<'_, Ear>, String> {
        waits::check_outside_handlers(realm)?;
        self.ear.try_lock().map_err(|_| self.named("it is being waited on already".into()))
    }

    fn named(&self, message: String) -> String {
        if self.is_subject { message } else { format!("{}: {message}", self.name()) }
    }
}
