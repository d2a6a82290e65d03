//! One run of a host's hooks: the questions, `before`, the wait, and `after`.

use std::sync::Arc;

use sessmux_inventory::{Answers, Hook, Hooks};
use sessmux_secrets::Environment;
use tokio::sync::{Semaphore, oneshot, watch};

use super::pending::{Pending, closing};
use super::process::{self, End, Ran};
use super::{ask, shown};
use crate::dialogue::Afterword;
use crate::printable::clipped;
use crate::{Dialogue, Error, ErrorKind};

/// 1,000 hosts must not start 1,000 programs at once. Each kind has its own turns, so that
/// cleaning up never waits for hosts that have yet to connect.
static BEFORE: Semaphore = Semaphore::const_new(32);
static AFTER: Semaphore = Semaphore::const_new(32);

/// `EX_TEMPFAIL`: the status with which `before` lets a reconnection go on trying.
const TRY_LATER: u32 = 75;
/// How many times the output of one command is passed on while it runs.
const MOST_NOTICES: usize = 30;

pub(super) struct Life {
    pub(super) name: String,
    pub(super) hooks: Arc<Hooks>,
    pub(super) environment: Environment,
    /// Closed once the `after` of the last run is over.
    pub(super) earlier: Option<watch::Receiver<()>>,
    /// Closed once nobody holds a lease.
    pub(super) left: watch::Receiver<Afterword>,
    pub(super) _finished: watch::Sender<()>,
    pub(super) _pending: Pending,
}

/// The commands that the user has agreed to.
struct Plan<'a> {
    answers: Answers,
    before: Vec<&'a Hook>,
    after: Vec<&'a Hook>,
}

impl Life {
    pub(super) async fn run(
        self,
        dialogue: Dialogue,
        report: oneshot::Sender<Result<Answers, Error>>,
    ) {
        // Or the last `vpn-down` could undo this `vpn-up`.
        if let Some(mut earlier) = self.earlier.clone() {
            _ = earlier.changed().await;
        }
        let plan = tokio::select! {
            biased;
            () = self.ended() => return,
            plan = self.plan(&dialogue) => plan,
        };
        let plan = match plan {
            Ok(plan) => plan,
            Err(error) => return drop(report.send(Err(error))),
        };
        let mut has_effect = plan.before.is_empty();
        let outcome = self.before(&plan, dialogue, &mut has_effect).await;
        let is_ready = outcome.is_ok();
        _ = report.send(outcome.map(|()| plan.answers.clone()));
        if is_ready {
            self.ended().await;
        }
        if has_effect {
            self.after(&plan).await;
        }
    }

    async fn ended(&self) {
        let mut left = self.left.clone();
        tokio::select! {
            () = async { while left.changed().await.is_ok() {} } => {}
            () = closing() => {}
        }
    }

    /// Asks about `after` too, since nobody may be there when it is due.
    async fn plan(&self, dialogue: &Dialogue) -> Result<Plan<'_>, Error> {
        let mut plan = Plan { answers: Answers::new(), before: Vec::new(), after: Vec::new() };
        for (when, hooks, agreed) in [
            ("before", &self.hooks.before, &mut plan.before),
            ("after", &self.hooks.after, &mut plan.after),
        ] {
            for hook in hooks {
                let (name, answers) = (&self.name, &mut plan.answers);
                let argv = ask::fill(&hook.run, name, answers, &self.environment, dialogue).await?;
                if !hook.confirm || ask::confirm(&shown(&argv), when, name, dialogue).await? {
                    agreed.push(hook);
                }
            }
        }
        Ok(plan)
    }

    /// `has_effect` is set once there may be something to undo.
    async fn before(
        &self,
        plan: &Plan<'_>,
        dialogue: Dialogue,
        has_effect: &mut bool,
    ) -> Result<(), Error> {
        for hook in &plan.before {
            let _turn = tokio::select! {
                biased;
                () = self.ended() => return Err(Error::other("interrupted")),
                turn = BEFORE.acquire() => turn,
            };
            let argv = hook.run.argv(&plan.answers, &self.environment);
            let argv = argv.map_err(Error::other)?;
            dialogue.notify(&format!("{}: running {}", self.name, shown(&argv)));
            let mut notices = 0;
            let show = |lines: &str| {
                notices += 1;
                if notices <= MOST_NOTICES {
                    dialogue.notify(lines);
                }
            };
            let ran =
                process::run(&argv, &self.environment, hook.timeout, self.ended(), show).await;
            *has_effect |= ran.succeeded() || matches!(ran.end, End::Stopped | End::TimedOut(_));
            if !ran.succeeded() {
                let kind = match ran.end {
                    End::Exited(crate::Ending::Exited(TRY_LATER)) => ErrorKind::Unreachable,
                    _ => ErrorKind::Other,
                };
                let was_shown = dialogue.is_attended() && notices <= MOST_NOTICES;
                let lines = if was_shown { 1 } else { 10 };
                return Err(Error::new(kind, complaint("before", &argv, &ran, lines)));
            }
        }
        Ok(())
    }

    /// Each command runs, whatever became of the one before it.
    async fn after(&self, plan: &Plan<'_>) {
        for hook in &plan.after {
            let _turn = AFTER.acquire().await;
            let why = match hook.run.argv(&plan.answers, &self.environment) {
                Ok(argv) => {
                    let never = std::future::pending();
                    match process::run(&argv, &self.environment, hook.timeout, never, |_| {}).await
                    {
                        ran if ran.succeeded() => continue,
                        ran => complaint("after", &argv, &ran, 10),
                    }
                }
                Err(why) => why.into(),
            };
            let afterword = self.left.borrow().clone();
            afterword.tell(&format!("{}: {why}", self.name));
        }
    }
}

/// Says how a command failed, with the last `lines` of its output.
fn complaint(when: &str, argv: &[String], ran: &Ran, lines: usize) -> String {
    let how = match &ran.end {
        End::Exited(ending) => ending.to_string(),
        End::TimedOut(limit) => format!("took over {limit:?}; give it a longer `timeout`"),
        End::Stopped => "was interrupted".into(),
        End::Failed(why) => why.clone(),
    };
    let said = ran.output.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut last = Vec::from_iter(said.rev().take(lines).map(|line| clipped(line, 300)));
    last.reverse();
    let colon = if last.is_empty() { "" } else { ": " };
    format!("the {when} command {} failed ({how}){colon}{}", shown(argv), last.join(" | "))
}
