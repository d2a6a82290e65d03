//! Which panes get what is typed into one.

use std::sync::Arc;

use super::{Mux, Receivers, Registry};
use crate::guard::Broadcasting;
use crate::id::{ClientId, TabId};
use crate::{PaneId, Session, WorkspaceId};

impl Mux {
    /// The broadcast of a tab, whether or not it is on.
    pub(crate) fn broadcasting(&self, workspace: WorkspaceId, tab: TabId) -> Option<Broadcasting> {
        let usual = self.0.last_config.lock().cluster().guard;
        let mut registry = self.lock();
        let own = registry.tab_mut(workspace, tab)?;
        let (focus, guard, is_guarded) =
            (own.focus, own.guard.clone(), own.wants_guard.unwrap_or(usual));
        let (mut all, own) = (registry.members(focus), registry.tab_of(focus));
        all.retain(|session| !own.sits_out(session.id()));
        let receivers = Receivers { focus: registry.panes[&focus].session.clone(), all };
        Some(Broadcasting { workspace, tab, guard, is_guarded, receivers })
    }

    pub(crate) fn broadcasting_of(&self, pane: PaneId) -> Option<Broadcasting> {
        let (workspace, tab) =
            self.lock().panes.get(&pane).map(|pane| (pane.workspace, pane.tab))?;
        self.broadcasting(workspace, tab)
    }
}

impl Registry {
    /// Whether the pane gets its tab's broadcast now.
    pub(crate) fn is_broadcasting(&self, pane: PaneId) -> bool {
        self.panes[&pane].member && self.tab_of(pane).broadcast
    }

    /// The members of the broadcast in the tab of `pane`, whether or not it is on.
    pub(crate) fn members(&self, pane: PaneId) -> Vec<Arc<Session>> {
        let panes = self.tab_of(pane).layout.panes().into_iter().map(|id| &self.panes[&id]);
        panes.filter(|pane| pane.member).map(|pane| pane.session.clone()).collect()
    }

    /// After a pane has joined: if others are in the middle of a line, those that have none of it
    /// wait for the next. Lines that were begun in each pane by itself can be finished together.
    pub(crate) fn align_members(&self, pane: PaneId) {
        let (begun, fresh): (Vec<_>, Vec<_>) =
            self.members(pane).into_iter().partition(|session| session.is_mid_line());
        if self.tab_of(pane).broadcast && !begun.is_empty() {
            fresh.iter().for_each(|session| session.skip_line());
        }
    }

    /// Closes a pane whose program has ended. Keys on their way to it must not land in a broadcast.
    pub(crate) fn retire_pane(&mut self, pane: PaneId) {
        let typists = self.typists_of(pane);
        self.close_pane(pane);
        self.hold(&typists);
    }

    /// The clients whose keys go to this pane and no other.
    pub(crate) fn typists_of(&self, pane: PaneId) -> Vec<ClientId> {
        let workspace = self.panes[&pane].workspace;
        let is_alone = self.focus_of(workspace) == Some(pane) && !self.is_broadcasting(pane);
        self.clients_of(workspace).map(|(id, _)| id).filter(|_| is_alone).collect()
    }

    /// Refuses the keys of those that now have the focus in a broadcast.
    pub(crate) fn hold(&mut self, clients: &[ClientId]) {
        for id in clients {
            self.clients.entry(*id).and_modify(|client| client.held = true);
            self.is_held(*id);
        }
    }

    /// A hold ends when the focus leaves the broadcast.
    pub(crate) fn is_held(&mut self, id: ClientId) -> bool {
        let Some(client) = self.clients.get(&id).filter(|client| client.held) else { return false };
        let stays = self.focus_of(client.workspace).is_some_and(|pane| self.is_broadcasting(pane));
        self.clients.entry(id).and_modify(|client| client.held = stays);
        stays
    }

    /// Where keys typed into `pane` go. A pane that is out of the broadcast keeps its keys.
    pub(crate) fn receivers(&self, pane: PaneId) -> Vec<Arc<Session>> {
        if self.is_broadcasting(pane) {
            self.members(pane)
        } else {
            vec![self.panes[&pane].session.clone()]
        }
    }
}
