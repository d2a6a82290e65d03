//! Passing the focus and the colours of a client's terminal on to panes.

use std::sync::Arc;

use sessmux_vt::Colors;

use super::Attachment;
use crate::session::Focus;
use crate::{PaneId, WorkspaceId};

#[derive(Default)]
pub(super) struct Outer {
    /// The terminal has said that it lost the focus.
    is_away: bool,
    focus: Option<(PaneId, Focus)>,
    colors: Option<Arc<Colors>>,
    /// The workspace that has been given `colors`.
    colored: Option<WorkspaceId>,
}

impl Attachment {
    /// Records what the client's terminal has said of its colours, for programs that ask.
    pub fn set_colors(&self, colors: Colors) {
        let mut outer = self.outer.lock();
        (outer.colors, outer.colored) = (Some(colors.into()), None);
        drop(outer);
        self.tell_panes();
    }

    pub(super) fn set_focused(&self, is_focused: bool) {
        self.outer.lock().is_away = !is_focused;
        self.tell_panes();
    }

    /// Call it when the focus or the workspace may have changed, with no lock held.
    pub(super) fn tell_panes(&self) {
        if self.read_only {
            return;
        }
        let mut outer = self.outer.lock();
        let mut registry = self.mux.lock();
        let id = registry.clients[&self.id].workspace;
        if outer.colored.replace(id) != Some(id)
            && let Some(colors) = &outer.colors
            && let Some(workspace) = registry.workspaces.get_mut(&id)
        {
            workspace.colors = Some(colors.clone());
            let panes = registry.panes.values().filter(|pane| pane.workspace == id);
            panes.for_each(|pane| pane.session.set_colors(colors.clone()));
        }
        let pane = registry.focus_of(id).filter(|_| !outer.is_away);
        if pane != outer.focus.as_ref().map(|(pane, _)| *pane) {
            let session = pane.map(|pane| registry.panes[&pane].session.clone());
            drop(registry);
            outer.focus = None;
            outer.focus = pane.zip(session.map(Focus::new));
        }
    }
}
