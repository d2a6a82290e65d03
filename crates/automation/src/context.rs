//! What automation may draw on.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use sessmux_core::Line;
use sessmux_inventory::Config;
use sessmux_secrets::{Mask, Secret, SecretSource};
use sessmux_transport::{Connector, Dialogue, Question, QuestionKind};

type Printer = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Context {
    /// It carries the variables and folder of whoever asked for the work.
    pub(crate) config: Arc<Config>,
    pub(crate) connector: Connector,
    pub(crate) dialogue: Dialogue,
    pub(crate) mask: Mask,
    /// Takes lines that tell what is sent, received and matched.
    pub(crate) debug: Option<Printer>,
    /// Takes what a pane would show on its status line.
    pub(crate) warn: Option<Printer>,
    /// How often a script has sent something. As with the user's keys, triggers then count anew.
    pub(crate) script_inputs: Arc<AtomicU64>,
}

impl Context {
    pub(crate) fn new(config: Arc<Config>, connector: Connector, dialogue: Dialogue) -> Self {
        let (mask, debug, warn, script_inputs) = Default::default();
        Self { config, connector, dialogue, mask, debug, warn, script_inputs }
    }

    /// For work in a pane, where questions are asked.
    pub(crate) fn of_pane(line: &Line, config: Arc<Config>) -> Self {
        Self::new(config, line.connector().clone(), line.dialogue())
    }

    /// Fetches a secret, or asks for it with `prompt`. It is masked from then on.
    pub(crate) async fn secret(
        &self,
        source: &SecretSource,
        prompt: &str,
    ) -> Result<Secret, String> {
        let stored = self.connector.secret(source, self.config.environment(), &self.dialogue).await;
        let secret = match stored.map_err(|error| error.to_string())? {
            Some(secret) => secret,
            None => self.ask(prompt, false).await?,
        };
        self.mask.add(&secret);
        Ok(secret)
    }

    /// Asks for the value of `{ask.LABEL}`, unless that is known.
    pub(crate) async fn fill(
        &self,
        answers: &mut BTreeMap<String, String>,
        label: String,
    ) -> Result<(), String> {
        if let Entry::Vacant(entry) = answers.entry(label) {
            let answer = self.ask(&format!("{}:", entry.key()), true).await?;
            entry.insert(answer.expose().into());
        }
        Ok(())
    }

    pub(crate) async fn ask(&self, prompt: &str, echo: bool) -> Result<Secret, String> {
        if !self.dialogue.is_attended() {
            return Err(format!("there is no terminal to ask {prompt:?} on"));
        }
        let question = Question::new(QuestionKind::Challenge, "", prompt, echo);
        self.dialogue.ask(question).await.map_err(|_| "cancelled".into())
    }
}
