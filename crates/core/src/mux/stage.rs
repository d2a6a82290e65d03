//! What a tab knows of the rollout that runs in it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use super::{Registry, Tab};
use crate::id::TabId;
use crate::{PaneId, WorkspaceId};

/// A line that got a key within this time is still being typed.
const TYPING: Duration = Duration::from_secs(2);

/// How far a rollout has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many hosts have had their turn.
    pub ended: usize,
    /// How many of those have failed.
    pub failed: usize,
    /// How many it has.
    pub hosts: usize,
}

pub(crate) struct Stage {
    pub(crate) progress: Progress,
    /// The panes whose turn it is. What the user types is an answer to them, such as a password,
    /// so the broadcast reaches no other.
    pub(crate) turn: BTreeSet<PaneId>,
    /// Told of a Ctrl-C in the broadcast.
    pub(crate) interrupt: Arc<Notify>,
}

impl Tab {
    /// The rollout that has the broadcast. One for a single pane leaves it alone.
    pub(crate) fn broadcast_stage(&self) -> Option<&Stage> {
        self.stage.as_ref().filter(|stage| stage.progress.hosts > 1)
    }

    /// Whether a rollout keeps the broadcast from this pane.
    pub(crate) fn sits_out(&self, pane: PaneId) -> bool {
        self.broadcast_stage().is_some_and(|stage| !stage.turn.contains(&pane))
    }
}

impl Registry {
    /// Gives the turn to these panes, or ends the rollout. The rest of an answer that is being
    /// typed for the last ones reaches none of them.
    pub(crate) fn pass_turn(
        &mut self,
        workspace: WorkspaceId,
        tab: TabId,
        next: Option<BTreeSet<PaneId>>,
    ) -> Option<()> {
        let is_over = next.is_none();
        let tab = self.tab_mut(workspace, tab)?;
        let (focus, is_zoomed) = (tab.focus, tab.zoomed);
        let (last, next) = match next {
            Some(next) => (std::mem::replace(&mut tab.stage.as_mut()?.turn, next.clone()), next),
            None => {
                let (all, last) = (tab.layout.panes(), tab.stage.take()?);
                let next = all.into_iter().filter(|pane| !last.turn.contains(pane));
                (last.turn.clone(), next.filter(|_| last.progress.hosts > 1).collect())
            }
        };
        let members = |panes: &BTreeSet<PaneId>| {
            let panes = panes.iter().filter_map(|pane| self.panes.get(pane));
            Vec::from_iter(panes.filter(|pane| pane.member).map(|pane| &pane.session))
        };
        let (last, members) = (members(&last), members(&next));
        if last.iter().any(|session| session.is_being_typed_into(TYPING)) {
            members.iter().for_each(|session| session.skip_line());
        }
        // The user is to see where keys go.
        let follows =
            !is_over && !is_zoomed && self.is_broadcasting(focus) && !next.contains(&focus);
        if let Some(heir) = members.first().map(|session| session.id()).filter(|_| follows) {
            self.change_tab(heir, |tab, _| tab.focus = heir);
        }
        self.redraw(workspace);
        Some(())
    }
}
