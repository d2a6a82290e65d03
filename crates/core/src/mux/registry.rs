//! Every workspace, pane and client, and the changes that keep them consistent.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::broadcast;

use super::{Client, Tab, Workspace};
use crate::id::{ClientId, TabId};
use crate::layout::{Axis, SHORTEST};
use crate::saved::{Changes, Saving};
use crate::{Area, Error, Event, PaneId, Session, WorkspaceId};

/// The ids that its methods take were looked up under the same lock, so they exist.
pub(crate) struct Registry {
    pub(crate) workspaces: BTreeMap<WorkspaceId, Workspace>,
    pub(crate) panes: BTreeMap<PaneId, Pane>,
    pub(crate) clients: BTreeMap<ClientId, Client>,
    pub(super) events: broadcast::Sender<Event>,
    pub(crate) changes: Arc<Changes>,
    pub(super) next_pane: u32,
    next_id: u32,
    clock: u64,
}

pub(crate) struct Pane {
    pub(crate) session: Arc<Session>,
    pub(crate) workspace: WorkspaceId,
    pub(crate) tab: TabId,
    /// Whether it gets its tab's broadcast, when that is on.
    pub(crate) member: bool,
    pub(crate) saving: Saving,
}

impl Pane {
    /// The pane of an RDP or VNC viewer never joins: a broadcast would answer its questions.
    pub(crate) fn set_member(&mut self, is_wanted: bool) {
        let is_desktop = self.session.is_host_that(sessmux_inventory::Host::is_desktop);
        self.member = is_wanted && !is_desktop;
    }
}

impl Registry {
    pub(super) fn new() -> Self {
        Self {
            workspaces: BTreeMap::new(),
            panes: BTreeMap::new(),
            clients: BTreeMap::new(),
            events: broadcast::Sender::new(4096),
            changes: Arc::default(),
            next_pane: 0,
            next_id: 0,
            clock: 0,
        }
    }

    pub(crate) fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    /// A number that is larger each time, to tell what was used last.
    pub(crate) fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The layout that is kept for a restore follows what is changed through this.
    pub(crate) fn workspace_mut(&mut self, id: WorkspaceId) -> &mut Workspace {
        self.changes.note();
        self.workspaces.get_mut(&id).expect("the workspace exists")
    }

    /// The index of the pane's tab in its workspace.
    pub(crate) fn tab_index(&self, pane: PaneId) -> usize {
        let Pane { workspace, tab, .. } = self.panes[&pane];
        self.workspaces[&workspace].position(tab).expect("a pane is in a tab")
    }

    pub(crate) fn tab_of(&self, pane: PaneId) -> &Tab {
        &self.workspaces[&self.panes[&pane].workspace].tabs[self.tab_index(pane)]
    }

    pub(crate) fn tab_mut(&mut self, workspace: WorkspaceId, tab: TabId) -> Option<&mut Tab> {
        self.workspaces.get_mut(&workspace)?.tabs.iter_mut().find(|own| own.id == tab)
    }

    /// Changes the tab that holds `pane`, then fits its panes and redraws.
    pub(crate) fn change_tab<T>(
        &mut self,
        pane: PaneId,
        change: impl FnOnce(&mut Tab, Area) -> T,
    ) -> T {
        let (id, index) = (self.panes[&pane].workspace, self.tab_index(pane));
        let workspace = self.workspace_mut(id);
        let tab = &mut workspace.tabs[index];
        let focus = tab.focus;
        let result = change(tab, workspace.area);
        if tab.focus != focus {
            tab.last_focus = Some(focus);
        }
        self.fit(id, index);
        self.redraw(id);
        result
    }

    pub(super) fn check_split(&self, pane: PaneId, axis: Axis) -> Result<(), Error> {
        let area = self.workspaces[&self.panes[&pane].workspace].area;
        let tiles = self.tab_of(pane).layout.tiles(area);
        if tiles.iter().any(|&(own, tile)| own == pane && tile.length(axis) < 2 * SHORTEST) {
            let why = format!("pane {pane} is too small to split; enlarge it, or open a tab");
            return Err(Error::Failed(why));
        }
        Ok(())
    }

    pub(crate) fn fit(&self, workspace: WorkspaceId, tab: usize) {
        let workspace = &self.workspaces[&workspace];
        workspace.tabs[tab].follower.upgrade().inspect(|follower| follower.wake.notify_one());
        for placement in workspace.tabs[tab].place(workspace.area) {
            self.panes[&placement.pane].session.resize(placement.size());
        }
    }

    /// Adds an empty workspace; the caller gives it a tab before letting go of the lock.
    pub(crate) fn add_workspace(
        &mut self,
        name: Option<&str>,
        area: Area,
    ) -> Result<WorkspaceId, Error> {
        let name = match name {
            Some(name) if self.workspace_named(name).is_some() => {
                return Err(Error::Failed(format!(
                    "there is already a workspace named {name}; attach to it, or choose another name"
                )));
            }
            Some(name) => name.into(),
            None => self.free_name((0..).map(|number: u32| number.to_string())),
        };
        let (id, used) = (WorkspaceId(self.new_id()), self.tick());
        let workspace = Workspace {
            name,
            tabs: Vec::new(),
            current: 0,
            previous: None,
            shown: None,
            colors: None,
            area,
            used,
        };
        self.workspaces.insert(id, workspace);
        Ok(id)
    }

    pub(crate) fn free_name(&self, mut names: impl Iterator<Item = String>) -> String {
        names.find(|name| self.workspace_named(name).is_none()).expect("the names are endless")
    }

    /// Hangs up a pane, and removes its tab and workspace if it was their last.
    pub(crate) fn close_pane(&mut self, pane: PaneId) {
        self.take_out(pane);
        self.hang_up(pane);
    }

    /// Takes a pane out of its tab, for the caller to hang it up or to place it elsewhere.
    pub(super) fn take_out(&mut self, pane: PaneId) {
        let (id, index) = (self.panes[&pane].workspace, self.tab_index(pane));
        let heir = self.change_tab(pane, |tab, _| {
            let heir = tab.layout.remove(pane)?;
            if tab.focus == pane {
                (tab.focus, tab.zoomed) = (heir, false);
            }
            Some(heir)
        });
        if heir.is_none() {
            let workspace = self.workspace_mut(id);
            workspace.remove(index);
            if workspace.tabs.is_empty() {
                self.workspaces.remove(&id);
            }
        }
    }

    pub(crate) fn close_workspace(&mut self, id: WorkspaceId) {
        let tabs = self.workspaces.remove(&id).into_iter().flat_map(|workspace| workspace.tabs);
        tabs.flat_map(|tab| tab.layout.panes()).for_each(|pane| self.hang_up(pane));
        self.redraw(id);
    }

    pub(super) fn hang_up(&mut self, pane: PaneId) {
        self.panes.remove(&pane).inspect(|pane| pane.session.close());
        self.changes.note();
        _ = self.events.send(Event::Closed(pane));
    }
}
