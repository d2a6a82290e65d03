//! Running composed lines in the panes of a tab, wave by wave.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use sessmux_inventory::Config;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::Context;
use crate::id::TabId;
use crate::mux::Stage;
use crate::phrase::names_of;
use crate::{
    Automation, Driver, Errand, Error, Job, Line, Mux, PaneId, Progress, Rollout, Session,
    WorkspaceId,
};

/// A summary gives no more reasons than this; each pane shows its own.
const MOST_REASONS: usize = 6;

/// A rollout under way. However it ends, each pane is left saying what became of it.
pub(super) struct Campaign {
    mux: Mux,
    automation: Arc<dyn Automation>,
    workspace: WorkspaceId,
    tab: TabId,
    turns: Vec<Turn>,
    /// About the panes that could not take part.
    absent: Vec<String>,
    interrupt: Arc<Notify>,
}

struct Turn {
    line: Line,
    /// It takes part as a member of the broadcast, and so only while it is one.
    is_member: bool,
    commands: Vec<String>,
    /// Held until its turn is over, so that nothing else automates a pane that waits.
    driver: Option<Arc<Driver>>,
    watcher: JoinSet<()>,
    /// What became of it, if the rollout ends now.
    fate: Fate,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Failed(String),
    Stopped,
    Skipped,
    Done,
}

impl Fate {
    fn word(&self) -> String {
        match self {
            Self::Failed(why) => format!("failed: {why}"),
            Self::Stopped => "stopped".into(),
            Self::Skipped => "skipped".into(),
            Self::Done => "done".into(),
        }
    }
}

impl Turn {
    fn end(&mut self) {
        self.watcher.abort_all();
        if let Some(driver) = self.driver.take() {
            let remark = format!("rollout: {}", self.fate.word());
            // The tasks that share the driver let go of it a little later.
            driver.say(&remark);
            self.line.remark(&remark);
        }
    }
}

impl Campaign {
    /// Takes every pane, or none.
    pub(super) fn begin(
        context: &Context,
        target: &Session,
        hosts: impl Iterator<Item = (Arc<Session>, Vec<String>)>,
        absent: Vec<String>,
    ) -> Result<Self, Error> {
        let refusal = |why| Error::Failed(format!("nothing was sent: {why}"));
        let members = context.mux.broadcasting_of(target.id()).map(|to| to.receivers.all);
        let members = BTreeSet::from_iter(members.iter().flatten().map(|it| it.id()));
        let turn = |(session, commands): (Arc<Session>, _)| {
            let line = session.line().ok_or_else(|| format!("{} has ended", session.label()))?;
            let driver = line.drive(Errand::Macro, "rollout: waiting")?;
            Ok(Turn {
                is_member: members.contains(&session.id()),
                line,
                commands,
                driver: Some(driver.into()),
                watcher: JoinSet::new(),
                fate: Fate::Skipped,
            })
        };
        let turns: Vec<_> = hosts.map(turn).collect::<Result<_, String>>().map_err(refusal)?;
        let (automation, interrupt) = (context.automation()?, Arc::new(Notify::new()));
        let mut registry = context.mux.lock();
        let pane = registry.panes.get(&target.id()).map(|pane| (pane.workspace, pane.tab));
        let (workspace, tab) = pane.ok_or_else(|| refusal("the pane has closed".into()))?;
        let own = registry.tab_mut(workspace, tab).filter(|tab| tab.stage.is_none());
        own.ok_or_else(|| refusal("a rollout is running".into()))?.stage = Some(Stage {
            progress: Progress { hosts: turns.len(), ..Progress::default() },
            turn: Default::default(),
            interrupt: interrupt.clone(),
        });
        Ok(Self { mux: context.mux.clone(), automation, workspace, tab, turns, absent, interrupt })
    }

    /// Gives the summary.
    pub(super) async fn run(
        mut self,
        rollout: Rollout,
        timeout: Duration,
        config: Arc<Config>,
    ) -> Result<String, Error> {
        // A Ctrl-C in any one pane that has yet to finish stops it too.
        for turn in &mut self.turns {
            let (Some(driver), interrupt) = (turn.driver.clone(), self.interrupt.clone()) else {
                continue;
            };
            turn.watcher.spawn(async move {
                driver.stopped().await;
                interrupt.notify_one();
            });
        }
        let interrupt = self.interrupt.clone();
        tokio::select! {
            biased;
            () = interrupt.notified() => {}
            () = self.go_through(rollout, timeout, config) => {}
        }
        self.summary()
    }

    async fn go_through(&mut self, rollout: Rollout, timeout: Duration, config: Arc<Config>) {
        let (mut failed, mut canary_failed) = (0, false);
        for (wave, is_canary) in rollout.waves(Vec::from_iter(0..self.turns.len())) {
            if rollout.must_stop(failed, canary_failed) {
                return;
            }
            let mut jobs = JoinSet::new();
            for index in self.open_wave(wave) {
                let Turn { line, commands, driver: Some(driver), fate, .. } =
                    &mut self.turns[index]
                else {
                    continue;
                };
                let (line, driver, commands) = (line.clone(), driver.clone(), commands.clone());
                let job = Job::Commands { commands, timeout, line, driver };
                let work = self.automation.run(job, config.clone());
                jobs.spawn(async move { (index, work.await) });
                *fate = Fate::Stopped;
            }
            while let Some(joined) = jobs.join_next().await {
                let Ok((index, result)) = joined else { return };
                let turn = &mut self.turns[index];
                if turn.driver.as_ref().is_some_and(|driver| driver.is_stopped()) {
                    return;
                }
                failed += usize::from(result.is_err());
                canary_failed |= is_canary && result.is_err();
                turn.fate = result.map_or_else(|why| Fate::Failed(why.to_string()), |_| Fate::Done);
                turn.end();
                let mut registry = self.mux.lock();
                let tab = registry.tab_mut(self.workspace, self.tab);
                let Some(stage) = tab.and_then(|tab| tab.stage.as_mut()) else { return };
                stage.progress =
                    Progress { ended: stage.progress.ended + 1, failed, ..stage.progress };
                // What is typed from now on is for those that still run.
                if !jobs.is_empty() {
                    stage.turn.remove(&turn.line.session().id());
                }
                registry.redraw(self.workspace);
            }
        }
    }

    /// Gives those of a wave whose panes are still there, and still in. The others stay skipped.
    fn open_wave(&self, mut wave: Vec<usize>) -> Vec<usize> {
        let pane = |index: &usize| -> PaneId { self.turns[*index].line.session().id() };
        let mut registry = self.mux.lock();
        wave.retain(|index| {
            let own = registry.panes.get(&pane(index));
            own.is_some_and(|own| own.member || !self.turns[*index].is_member)
        });
        registry.pass_turn(self.workspace, self.tab, Some(wave.iter().map(pane).collect()));
        drop(registry);
        self.drop_hold();
        wave
    }

    /// A rollout for a single pane leaves the broadcast alone.
    fn drop_hold(&self) {
        if self.turns.len() > 1 {
            self.mux.drop_hold(self.workspace, self.tab);
        }
    }

    fn summary(&self) -> Result<String, Error> {
        let mut fates = BTreeMap::<_, Vec<_>>::new();
        for turn in &self.turns {
            fates.entry(&turn.fate).or_default().push(&**turn.line.session());
        }
        let done = fates.remove(&Fate::Done).map_or(0, |sessions| sessions.len());
        let mut lines = vec![format!("rollout: done on {done} of {} hosts", self.turns.len())];
        for (index, (fate, sessions)) in fates.iter().enumerate() {
            match fate {
                Fate::Failed(_) if index > MOST_REASONS => {}
                Fate::Failed(_) if index == MOST_REASONS => {
                    lines.push("others failed too; their panes say why".into())
                }
                _ => lines.push(format!("{}: {}", names_of(sessions.iter().copied()), fate.word())),
            }
        }
        lines.extend(self.absent.iter().cloned());
        match &lines[..] {
            [all_done] => Ok(format!("{all_done}\n")),
            _ => Err(Error::Failed(lines.join("\n"))),
        }
    }
}

impl Drop for Campaign {
    fn drop(&mut self) {
        self.turns.iter_mut().for_each(Turn::end);
        self.mux.lock().pass_turn(self.workspace, self.tab, None);
        self.drop_hold();
    }
}
