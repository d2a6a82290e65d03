//! What the config says to type by itself: login steps, triggers and macros.
//!
//! Their texts are templates, which [`Values`](crate::Values) fills in when they are used.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::config::SecretSetting;
use crate::inventory::Layers;
use crate::{Config, Error, Host, Keepalive, Located, Origin, Pacing, template};

/// The rules of one host.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Rules {
    /// The pattern of its prompt.
    pub prompt: Option<String>,
    /// The pattern of output that means that a line has failed.
    pub stop_on: Option<String>,
    /// How fast it may be typed into.
    pub pacing: Pacing,
    /// What keeps it from logging an idle pane out.
    pub keepalive: Option<Keepalive>,
    /// What to do once for each connection.
    pub login: Arc<[Step]>,
    /// What to do when the user closes the session.
    pub logout: Arc<[Step]>,
    /// What to watch for all the time.
    pub triggers: Vec<Arc<Trigger>>,
}

/// A wait, an action, or one after the other.
#[derive(Clone)]
#[non_exhaustive]
pub struct Step {
    /// The pattern to wait for.
    pub expect: Option<String>,
    /// How long to wait, and how long a local command may take.
    pub timeout: Option<Duration>,
    /// What to do then.
    pub action: Option<Action>,
    /// Where to go after that.
    pub on_match: Next,
    /// Where to go if the wait times out. Without one, that is a miss.
    pub on_timeout: Option<Next>,
}

/// What a [`Step`] does.
#[derive(Clone)]
#[non_exhaustive]
pub enum Action {
    /// Sends this text.
    Send(String),
    /// Sends a secret, and Enter.
    Secret(StoredSecret),
    /// Sends the host's stored password, and Enter.
    Password,
    /// Does nothing for this long.
    Sleep(Duration),
    /// Runs this `/bin/sh` command on this machine.
    Local(String),
}

/// Where the secret of a step comes from.
#[derive(Clone)]
pub struct StoredSecret(pub(crate) Located<SecretSetting>);

/// Where to go from a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// To the step with this index. Past the last one, the steps are done.
    Step(usize),
    /// The steps are done.
    Stop,
    /// Hang up.
    Close,
}

/// What to do whenever a pattern shows.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Trigger {
    /// The pattern.
    pub on: String,
    /// Text to send.
    pub send: Option<String>,
    /// The name of a macro to play.
    pub play: Option<String>,
    /// A `/bin/sh` command to run on this machine.
    pub local: Option<String>,
    /// Text for the status line. If empty, it is the text that matched.
    pub notify: Option<String>,
    /// Ring the bell.
    pub bell: bool,
    /// Notify the desktop too.
    pub desktop: bool,
    /// How often it may act before the user types again.
    pub limit: u32,
}

/// Steps or a script, to play on demand.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Macro {
    /// What it is for.
    pub description: Option<String>,
    /// Ask before playing it.
    pub confirm: bool,
    /// Empty if it is a script.
    pub steps: Vec<Step>,
    /// The template of its script's path.
    pub script: Option<Located<String>>,
}

impl Rules {
    /// Whether several lines are sent one by one, and not at once.
    pub fn is_paced(&self) -> bool {
        self.pacing.has_delay() || self.pacing.wait_for_prompt || self.stop_on.is_some()
    }
}

impl Step {
    /// Waits for `expect` and sends `text` exactly, or else a secret that the user is asked for.
    pub fn recorded(expect: Option<String>, timeout: Option<Duration>, text: Option<&str>) -> Self {
        let ask = || Action::Secret(StoredSecret(Origin::Default.holds(SecretSetting::Ask)));
        let action = text.map_or_else(ask, |text| Action::Send(template::escape(text)));
        Self { expect, timeout, action: Some(action), on_match: Next::Stop, on_timeout: None }
    }

    pub(crate) fn secret(&self) -> Option<&Located<SecretSetting>> {
        match &self.action {
            Some(Action::Secret(StoredSecret(secret))) => Some(secret),
            _ => None,
        }
    }

    /// The text that it sends or the command that it runs.
    fn template(&self) -> Option<&str> {
        match &self.action {
            Some(Action::Send(text) | Action::Local(text)) => Some(text),
            _ => None,
        }
    }
}

impl Macro {
    /// Its description, or else what it does, in one printable line.
    pub fn summary(&self) -> String {
        let texts = Vec::from_iter(self.steps.iter().filter_map(Step::template).map(str::trim));
        let script = self.script.as_ref().map(|script| script.value.clone());
        let text = self.description.clone().or(script).unwrap_or_else(|| texts.join("; "));
        text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(200).collect()
    }

    /// The labels of its `{ask.LABEL}` fields, in order, each once.
    pub fn questions(&self) -> Vec<String> {
        let mut labels = Vec::new();
        for label in self.steps.iter().filter_map(Step::template).flat_map(template::questions) {
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        labels
    }
}

impl Config {
    /// The rules of a host. A name outside the inventory has none, nor has a host that is dialled
    /// on another port than its own, but for the delays of `[defaults]`.
    pub fn rules(&self, host: &Host) -> Rules {
        // Steps that it inherits were not written for a viewer's questions.
        if host.is_desktop() {
            return Rules::default();
        }
        let layers = self.trusted_layers(Some(host));
        let steps =
            |key| layers.nearest(key).map(|steps: &Located<Arc<[Step]>>| steps.value.clone());
        let defaults =
            Layers { lower: self.tables.defaults().iter().collect(), ..Layers::default() };
        Rules {
            pacing: Pacing::of(&layers, if host.is_listed { &layers } else { &defaults }),
            keepalive: layers.nearest(|it| &it.keepalive).and_then(|it| it.value.clone()),
            prompt: layers.nearest(|it| &it.prompt).map(|prompt| prompt.value.clone()),
            stop_on: layers
                .nearest(|it| &it.stop_on)
                .map(|pattern| pattern.value.clone())
                .filter(|pattern| !pattern.is_empty()),
            login: steps(|it| &it.login).unwrap_or_default(),
            logout: steps(|it| &it.logout).unwrap_or_default(),
            triggers: {
                // An empty list stops the inheritance.
                let lists =
                    layers.each(|it| &it.triggers).take_while(|list| !list.value.is_empty());
                lists.flat_map(|list| list.value.clone()).collect()
            },
        }
    }

    /// The macros for a host or a local program, by name. The nearest of a name wins.
    pub fn macros(&self, host: Option<&Host>) -> BTreeMap<String, Arc<Macro>> {
        let layers = self.trusted_layers(host);
        let nearest_first: Vec<_> =
            layers.each(|it| &it.macros).map(|it| &it.value).chain([&self.macros]).collect();
        nearest_first.into_iter().rev().flat_map(Clone::clone).collect()
    }

    /// Finds what would otherwise fail only once the host is connected.
    pub(crate) fn check_rules(&self, host: &Host) -> Result<(), Error> {
        let (layers, macros) = (self.trusted_layers(Some(host)), self.macros(Some(host)));
        let fault =
            |origin: &Origin, message| origin.error(format!("for {}, {message}", host.name));
        let fill = |origin, template: &str| {
            let answers =
                template::questions(template).into_iter().map(|it| (it, String::new())).collect();
            self.values(Some(host), &answers).text(template).map_err(|why| fault(origin, why.0))
        };
        let lists = [layers.nearest(|it| &it.login), layers.nearest(|it| &it.logout)];
        for Located { value: steps, origin } in lists.into_iter().flatten() {
            steps
                .iter()
                .filter_map(Step::template)
                .try_for_each(|text| fill(origin, text).map(drop))?;
            if host.password.is_none()
                && steps.iter().any(|it| matches!(it.action, Some(Action::Password)))
            {
                return Err(fault(
                    origin,
                    "a step sends the stored password, and there is none; set `password`".into(),
                ));
            }
        }
        for Located { value: triggers, origin } in
            layers.each(|it| &it.triggers).take_while(|it| !it.value.is_empty())
        {
            for Trigger { send, local, notify, play, .. } in triggers.iter().map(Arc::as_ref) {
                [send, local, notify]
                    .into_iter()
                    .flatten()
                    .try_for_each(|text| fill(origin, text).map(drop))?;
                if let Some(name) = play.as_ref().filter(|name| !macros.contains_key(*name)) {
                    return Err(fault(
                        origin,
                        format!("a trigger plays {name:?}, which is no macro; add [macros.{name}]"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn trusted_layers(&self, host: Option<&Host>) -> Layers<'_> {
        match host.filter(|host| host.is_listed) {
            Some(host) => self.layers(Some(host)),
            None => Layers::default(),
        }
    }
}
