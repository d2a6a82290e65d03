//! Holding keys while the receivers of a broadcast are in different states.

mod survey;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use survey::Divergence;
pub(crate) use survey::Survey;

use crate::id::TabId;
use crate::mux::Receivers;
use crate::session::Audience;
use crate::{Error, Input, Mux, Notice, PaneId, Posture, Refusal, Session, WorkspaceId};

/// Hosts that merely differ in speed agree within this time, and the user sees nothing.
const UNSEEN: Duration = Duration::from_millis(250);
/// After this long, only the user can let the keys go.
const GRACE: Duration = Duration::from_millis(1500);
const LOOK_AGAIN: Duration = Duration::from_millis(20);
const MOST_HELD: usize = 4096;

/// That of one tab. Its lock is taken before the registry's, and keeps keys in order.
#[derive(Default)]
pub(crate) struct Guard {
    hold: Option<Hold>,
    decision: Option<Decision>,
}

struct Hold {
    keys: Vec<Input>,
    /// Too many were typed, so what is held has a gap.
    has_overflowed: bool,
    survey: Arc<Survey>,
    since: Instant,
}

/// The user's answer. It stands while no receiver changes its state.
struct Decision {
    survey: Arc<Survey>,
    /// Without one, all get the keys.
    like: Option<Posture>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Choice {
    Like,
    All,
    Cancel,
    Login,
}

/// A broadcasting tab, as it was when a key came.
pub(crate) struct Broadcasting {
    pub(crate) workspace: WorkspaceId,
    pub(crate) tab: TabId,
    pub(crate) guard: Arc<Mutex<Guard>>,
    pub(crate) is_guarded: bool,
    pub(crate) receivers: Receivers,
}

type Refused = Vec<(Arc<Session>, Refusal)>;

impl Mux {
    /// Sends a key to the receivers, unless it has to be held.
    pub(crate) fn broadcast(&self, to: &Broadcasting, input: &Input) -> Refused {
        let mut guard = to.guard.lock();
        // Nothing may stand between the user and stopping a command everywhere.
        if input.is_interrupt() {
            guard.decision = None;
            self.end_hold(to, &mut guard);
        }
        if let Some(refusal) = to.receivers.turn_away(input) {
            return vec![refusal];
        }
        if let Some(hold) = &mut guard.hold {
            hold.has_overflowed |= hold.keys.len() == MOST_HELD;
            hold.keys.extend((!hold.has_overflowed).then(|| input.clone()));
            return Vec::new();
        }
        if !to.is_guarded
            || input.is_interrupt()
            || to.receivers.focus.audience() != Audience::Program
        {
            return to.receivers.deliver(input, |_| true);
        }
        let survey = Survey::of(&to.receivers);
        if survey.is_uniform() {
            guard.decision.take_if(|_| survey.is_complete());
            return to.receivers.deliver(input, |_| true);
        }
        if guard.decision.as_ref().is_some_and(|decision| decision.covers(&survey)) {
            return guard.deliver(&to.receivers, input);
        }
        let since = Instant::now();
        guard.hold = Some(Hold {
            keys: vec![input.clone()],
            has_overflowed: false,
            survey: survey.into(),
            since,
        });
        guard.decision = None;
        tokio::spawn(self.clone().wait_for_agreement(to.workspace, to.tab, since));
        Vec::new()
    }

    async fn wait_for_agreement(
        self,
        workspace: WorkspaceId,
        tab: TabId,
        since: Instant,
    ) -> Option<()> {
        loop {
            tokio::time::sleep(LOOK_AGAIN).await;
            let to = self.broadcasting(workspace, tab)?;
            let mut guard = to.guard.lock();
            let hold = guard.hold.as_mut().filter(|hold| hold.since == since)?;
            let now = Survey::of(&to.receivers);
            // What was typed while some asked for a password may be one.
            let may_leak = hold.survey.has(Posture::Password) && !now.has(Posture::Password)
                || hold.survey.has(Posture::Asking);
            if now.is_uniform() && !may_leak && !hold.has_overflowed && now.is_within(&hold.survey)
            {
                let keys = self.end_hold(&to, &mut guard)?.keys;
                let keys = keys.iter().filter(|key| !is_behind_paste(&to.receivers, key));
                keys.for_each(|key| _ = to.receivers.deliver(key, |_| true));
                self.lock().redraw(workspace);
                return None;
            }
            if since.elapsed() > UNSEEN {
                self.show_hold(&to, Some(hold.survey.clone()));
            }
            if since.elapsed() > GRACE {
                return None;
            }
        }
    }

    /// Does as the user says with the held keys, and tells what came of it.
    pub(crate) fn answer_guard(&self, to: &Broadcasting, choice: Choice) -> Result<String, Error> {
        let mut guard = to.guard.lock();
        let hold = self
            .end_hold(to, &mut guard)
            .ok_or_else(|| Error::Failed("no keys are held".into()))?;
        let now = Survey::of(&to.receivers);
        if let (Choice::Login, Some(pane)) = (choice, now.first(Posture::Asking)) {
            let mut registry = self.lock();
            if registry.panes.contains_key(&pane) {
                registry.change_tab(pane, |tab, _| tab.focus = pane);
            }
            return Ok("The held keys were dropped; type the answer here".into());
        }
        if matches!(choice, Choice::Cancel | Choice::Login) {
            return Ok("The held keys were dropped".into());
        }
        if hold.has_overflowed || hold.survey.has_left_password_prompt(&now) {
            let why = if hold.has_overflowed {
                "too many keys were held"
            } else {
                "a password prompt has gone"
            };
            return Err(Error::Failed(format!("nothing was sent, because {why}; type it again")));
        }
        let like =
            (choice == Choice::Like).then(|| hold.survey.posture_like(to.receivers.focus.id()));
        guard.decision = Some(Decision { survey: hold.survey, like });
        let mut keys = hold.keys.iter();
        while guard.decision.is_some()
            && let Some(key) = keys.next()
        {
            if !is_behind_paste(&to.receivers, key) {
                guard.deliver(&to.receivers, key);
            }
        }
        self.lock().redraw(to.workspace);
        // The next line may be the password again, typed because nothing seemed to happen.
        Ok(if keys.len() > 0 { "Only the first line was sent".into() } else { String::new() })
    }

    /// Fails if a text for the whole broadcast, which cannot be held, would meet different states.
    pub(crate) fn check_agreement(
        &self,
        pane: PaneId,
        sessions: &[Arc<Session>],
        minds_reconnections: bool,
    ) -> Result<(), Error> {
        let Some(to) = self.broadcasting_of(pane).filter(|to| to.is_guarded) else { return Ok(()) };
        let mut survey = Survey::of(&Receivers { focus: to.receivers.focus, all: sessions.into() });
        survey.leave_out_logins();
        if !minds_reconnections {
            survey.forgive_reconnections();
        }
        if survey.is_uniform() {
            return Ok(());
        }
        let who = survey.describe(pane).who;
        Err(Error::Failed(format!(
            "nothing was sent: {who}. Narrow the broadcast, or run `guard off`"
        )))
    }

    /// Forgets what was held for hosts whose turn in a rollout is over.
    pub(crate) fn drop_hold(&self, workspace: WorkspaceId, tab: TabId) {
        let Some(to) = self.broadcasting(workspace, tab) else { return };
        let mut guard = to.guard.lock();
        guard.decision = None;
        if self.end_hold(&to, &mut guard).is_some() {
            drop(guard);
            to.receivers
                .focus
                .notify(Notice::new("The held keys were dropped: their batch is over"));
        }
    }

    fn end_hold(&self, to: &Broadcasting, guard: &mut Guard) -> Option<Hold> {
        guard.hold.take().inspect(|_| self.show_hold(to, None))
    }

    fn show_hold(&self, to: &Broadcasting, survey: Option<Arc<Survey>>) {
        let mut registry = self.lock();
        if let Some(tab) = registry
            .tab_mut(to.workspace, to.tab)
            .filter(|tab| tab.held.is_some() != survey.is_some())
        {
            tab.held = survey;
            registry.redraw(to.workspace);
        }
    }
}

/// A paste that was held keeps out the keys that were held after it, and the user is told.
fn is_behind_paste(receivers: &Receivers, key: &Input) -> bool {
    let Some((session, why)) = receivers.turn_away(key) else { return false };
    session.notify(Notice::new(&format!("{} {why}", session.label())));
    true
}

impl Decision {
    fn covers(&self, now: &Survey) -> bool {
        now.is_as_in(&self.survey) && self.like.is_none_or(|like| like == now.focus_posture())
    }
}

impl Guard {
    fn deliver(&mut self, receivers: &Receivers, input: &Input) -> Refused {
        let Some(Decision { survey, like }) = &self.decision else { return Vec::new() };
        let gets_it = |pane| {
            survey.posture(pane).is_some_and(|posture| like.is_none_or(|like| like == posture))
        };
        let refused = match like {
            // A full-screen program's keys make no lines, so the others miss the start of none.
            Some(Posture::FullScreen) => receivers.only(gets_it).deliver(input, |_| true),
            _ => receivers.deliver(input, gets_it),
        };
        // An answer about passwords or reconnections is for one line.
        let is_brief =
            survey.has(Posture::Password) || like.is_some() && survey.has(Posture::Reconnected);
        self.decision.take_if(|_| is_brief && input.ends_line());
        refused
    }
}
