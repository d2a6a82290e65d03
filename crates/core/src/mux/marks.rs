//! Marking the tabs in which something has happened unseen.

use super::Registry;
use crate::{Notice, PaneId, WorkspaceId};

/// What has happened in a tab since it last showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mark {
    /// A pane has printed something.
    Output,
    /// A pane has rung the bell.
    Bell,
}

impl Registry {
    pub(super) fn mark(&mut self, pane: PaneId, mark: Mark) {
        let (id, index) = (self.panes[&pane].workspace, self.tab_index(pane));
        // A mark is no part of the layout, so the keeper is not told.
        let Some(workspace) = self.workspaces.get_mut(&id) else { return };
        if index == workspace.current || workspace.tabs[index].mark >= Some(mark) {
            return;
        }
        workspace.tabs[index].mark = Some(mark);
        for client in self.clients.values_mut().filter(|client| client.workspace == id) {
            if mark == Mark::Bell {
                Notice { bell: true, ..Notice::default() }.replace(&mut client.notice);
            }
            client.stale.raise();
        }
    }

    /// A client is about to show the current tab. The one that it leaves can be marked again.
    pub(crate) fn note_shown(&mut self, id: WorkspaceId) -> Option<()> {
        let workspace = self.workspaces.get_mut(&id)?;
        let tab = &mut workspace.tabs[workspace.current];
        tab.mark = None;
        let left = workspace.shown.replace(tab.id).filter(|left| *left != tab.id)?;
        let panes = workspace.tabs[workspace.position(left)?].layout.panes();
        panes.iter().for_each(|pane| self.panes[pane].session.report_next_stir());
        Some(())
    }
}
