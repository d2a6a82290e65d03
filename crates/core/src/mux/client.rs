//! Which client shows which workspace, and whose size it takes.

use std::sync::Arc;

use sessmux_vt::Size;

use super::{Registry, room};
use crate::id::ClientId;
use crate::session::Flag;
use crate::{Notice, WorkspaceId};

pub(crate) struct Client {
    pub(crate) workspace: WorkspaceId,
    pub(crate) size: Size,
    pub(crate) read_only: bool,
    /// Its keys are refused until its user shows that they know where the focus is.
    pub(crate) held: bool,
    pub(crate) notice: Option<Notice>,
    pub(crate) pick: Option<crate::command::PickRequest>,
    pub(crate) reloaded: Option<Arc<sessmux_inventory::Config>>,
    /// When it last attached or typed, by `Registry::tick`.
    pub(crate) used: u64,
    /// Raised when its view is out of date.
    pub(crate) stale: Arc<Flag>,
}

impl Client {
    pub(crate) fn tell(&mut self, notice: &Notice) {
        notice.replace(&mut self.notice);
        self.stale.raise();
    }
}

impl Registry {
    pub(crate) fn clients_of(&self, id: WorkspaceId) -> impl Iterator<Item = (ClientId, &Client)> {
        let all = self.clients.iter().map(|(id, client)| (*id, client));
        all.filter(move |(_, client)| client.workspace == id)
    }

    pub(crate) fn redraw(&self, id: WorkspaceId) {
        self.clients_of(id).for_each(|(_, client)| client.stale.raise());
    }

    /// The client that was used last. One that only watches counts if there is no other.
    pub(crate) fn leading_client(&self, id: WorkspaceId) -> Option<ClientId> {
        let leader = self.clients_of(id).max_by_key(|(_, client)| (!client.read_only, client.used));
        leader.map(|(id, _)| id)
    }

    pub(crate) fn use_client(&mut self, id: ClientId) {
        let now = self.tick();
        let Some(client) = self.clients.get_mut(&id) else { return };
        client.used = now;
        let id = client.workspace;
        if let Some(workspace) = self.workspaces.get_mut(&id) {
            workspace.used = now;
        }
        self.follow_leader(id);
    }

    /// Sizes a workspace for its leading client, so a client that has hung never holds the size.
    pub(crate) fn follow_leader(&mut self, id: WorkspaceId) {
        let Some(leader) = self.leading_client(id) else { return };
        let area = room(self.clients[&leader].size);
        let Some(workspace) = self.workspaces.get_mut(&id) else { return };
        if std::mem::replace(&mut workspace.area, area) != area {
            (0..workspace.tabs.len()).for_each(|tab| self.fit(id, tab));
            self.redraw(id);
        }
    }

    /// Makes a client show another workspace.
    pub(crate) fn switch_client(&mut self, id: ClientId, to: WorkspaceId) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let from = std::mem::replace(&mut client.workspace, to);
        client.stale.raise();
        self.changes.note();
        self.use_client(id);
        self.follow_leader(from);
    }
}
