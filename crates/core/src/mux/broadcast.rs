//! Which panes get what is typed into one.

use std::sync::Arc;

use super::Registry;
use crate::{PaneId, Session};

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

    /// Where keys typed into `pane` go. A pane that is out of the broadcast keeps its keys.
    pub(crate) fn receivers(&self, pane: PaneId) -> Vec<Arc<Session>> {
        if self.is_broadcasting(pane) {
            self.members(pane)
        } else {
            vec![self.panes[&pane].session.clone()]
        }
    }
}
