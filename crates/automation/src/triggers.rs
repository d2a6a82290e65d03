//! Patterns that are watched for as long as a connection lasts.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use sessmux_core::{Line, Notice};
use sessmux_inventory::{Rules, Trigger};
use tokio::sync::Semaphore;

use crate::keys::Keys;
use crate::matcher::{Match, Pattern, Plain, Standing};
use crate::steps::sends_secret;
use crate::{Context, local, macros};

/// The same text this often in a row, within `ECHO_TIME`, is a trigger that answers itself.
const MOST_REPEATS: u32 = 50;
const ECHO_TIME: Duration = Duration::from_secs(2);
/// A trigger notifies no more often than this.
const NOTICE_GAP: Duration = Duration::from_secs(1);
/// How many commands and macros of one trigger may wait for their turn.
const BACKLOG: usize = 16;

struct Watched {
    trigger: Arc<Trigger>,
    standing: Standing,
    /// How often it has acted since the user's last input, and the number of that input.
    acts: (u32, u64),
    /// A hash of the text that it last fired on, when, and how often in a row.
    repeats: (u64, Instant, u32),
    notified: Option<Instant>,
    waiting: Arc<Semaphore>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

/// Subscribes at once. The future ends with the connection.
pub(crate) fn watch(
    line: &Line,
    rules: &Rules,
    context: &Context,
) -> impl Future<Output = ()> + use<> {
    let keys = Keys::new(line.clone(), context.clone(), None);
    let watch = |trigger| Watched::new(trigger).inspect_err(|why| complain(&keys, why)).ok();
    let mut all: Vec<_> = rules.triggers.iter().filter_map(watch).collect();
    let output = (!all.is_empty()).then(|| line.subscribe());
    async move {
        let (Some(mut output), mut plain) = (output, Plain::default()) else { return };
        while let Ok(bytes) = output.next().await {
            let text = plain.convert(&bytes);
            for watched in &mut all {
                watched.standing.push(&text);
                while let Some(found) = watched.standing.next() {
                    watched.fire(&found, &keys).unwrap_or_else(|why| complain(&keys, &why));
                }
            }
            tokio::task::consume_budget().await;
        }
    }
}

/// Whether a trigger of the line's host sends something when it sees `text`.
pub(crate) fn answer(line: &Line, text: &str) -> bool {
    let matches = |source: &str| Pattern::new(source).is_ok_and(|it| it.regex().is_match(text));
    let triggers = line.host().map(|host| line.config().rules(host).triggers).unwrap_or_default();
    triggers.iter().any(|it| it.send.is_some() && matches(&it.on))
}

fn complain(keys: &Keys, why: &str) {
    let why = keys.context.mask.text(why);
    keys.context.warn.iter().for_each(|warn| warn(&why));
    keys.tell_user(&why);
}

impl Watched {
    fn new(trigger: &Arc<Trigger>) -> Result<Self, String> {
        Ok(Self {
            trigger: trigger.clone(),
            standing: Standing::new(Pattern::new(&trigger.on)?)?,
            acts: (0, 0),
            repeats: (0, Instant::now(), 0),
            notified: None,
            waiting: Semaphore::new(BACKLOG).into(),
            turn: Arc::default(),
        })
    }

    fn fire(&mut self, found: &Match, keys: &Keys) -> Result<(), String> {
        let trigger = self.trigger.clone();
        let answers = BTreeMap::new();
        let values = keys.context.config.values(keys.line.host(), &answers);
        if (trigger.notify.is_some() || trigger.bell || trigger.desktop)
            && self.notified.is_none_or(|last| last.elapsed() >= NOTICE_GAP)
        {
            self.notified = Some(Instant::now());
            let text = match trigger.notify.as_deref() {
                Some("") | None => {
                    keys.context.mask.text(found.groups[0].as_deref().unwrap_or_default().trim())
                }
                Some(template) => values.text(template)?,
            };
            let is_worded = trigger.notify.is_some() || trigger.desktop;
            let text = if is_worded {
                format!("{}: {text}", keys.line.session().label())
            } else {
                String::new()
            };
            let mut notice = Notice::new(&text);
            (notice.bell, notice.desktop) = (trigger.bell, trigger.desktop);
            keys.line.notify(notice);
        }
        let runs = trigger.local.is_some() || trigger.play.is_some();
        if trigger.send.is_none() && !runs || !self.may_act(found, keys)? {
            return Ok(());
        }
        if let Some(template) = &trigger.send {
            keys.send(values.text(template)?)?;
        }
        if runs && let Ok(place) = self.waiting.clone().try_acquire_owned() {
            let (keys, turn) = (keys.clone(), self.turn.clone());
            tokio::spawn(async move {
                let (_place, _turn) = (place, turn.lock().await);
                run(&trigger, &keys).await.unwrap_or_else(|why| complain(&keys, &why));
            });
        }
        Ok(())
    }

    /// Fails once, at the moment when it is paused.
    fn may_act(&mut self, found: &Match, keys: &Keys) -> Result<bool, String> {
        let inputs = keys.line.user_inputs() + keys.context.script_inputs.load(Ordering::Relaxed);
        let limit = self.trigger.limit;
        if self.acts.1 != inputs {
            (self.acts, self.repeats.2) = ((0, inputs), 0);
        }
        if self.acts.0 > limit {
            return Ok(false);
        }
        let mut hasher = DefaultHasher::new();
        (&found.before, &found.groups[0]).hash(&mut hasher);
        let (hash, (last, time, count)) = (hasher.finish(), self.repeats);
        let count = if hash == last && time.elapsed() < ECHO_TIME { count + 1 } else { 1 };
        (self.repeats, self.acts.0) = ((hash, Instant::now(), count), self.acts.0 + 1);
        let why = match count > MOST_REPEATS {
            true => format!("seems to answer itself, {MOST_REPEATS} times in a row"),
            false if self.acts.0 > limit => format!("has reached its limit of {limit}"),
            false => return Ok(true),
        };
        self.acts.0 = limit + 1;
        Err(format!(
            "the trigger {} {why}, and is paused until the next input",
            self.standing.pattern()
        ))
    }
}

async fn run(trigger: &Trigger, keys: &Keys) -> Result<(), String> {
    let (line, config, answers) = (&keys.line, &keys.context.config, BTreeMap::new());
    if let Some(template) = &trigger.local {
        local::run(
            &config.values(line.host(), &answers).command(template)?,
            config,
            local::TIME_LIMIT,
        )
        .await?;
    }
    if let Some(name) = &trigger.play {
        let it = macros::find(name, line, config)?;
        // Whatever prints the pattern could collect the secret, or put a question under typing hands.
        if it.steps.iter().any(sends_secret) || it.confirm || !it.questions().is_empty() {
            return Err(format!(
                "a trigger cannot play {name}, which asks something or sends a secret; bind it to a key"
            ));
        }
        macros::play(name, &it, line, keys.context.clone(), answers).await?;
    }
    Ok(())
}
