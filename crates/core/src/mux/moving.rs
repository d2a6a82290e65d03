//! Moving a pane to another tab.

use super::{Registry, Tab};
use crate::id::TabId;
use crate::layout::Axis;
use crate::{Error, PaneId};

impl Registry {
    /// Gives a pane a tab of its own, at the end.
    pub(crate) fn break_out(&mut self, pane: PaneId) -> Result<(), Error> {
        if self.tab_of(pane).layout.panes().len() == 1 {
            return Err(Error::Failed("this pane has a tab of its own already".into()));
        }
        self.leave_tab(pane)?;
        let id = TabId(self.new_id());
        let own = self.panes.get_mut(&pane).expect("it is open");
        own.tab = id;
        own.set_member(true);
        let workspace = own.workspace;
        self.workspace_mut(workspace).tabs.push(Tab::new(id, pane));
        self.change_tab(pane, |_, _| ());
        Ok(())
    }

    /// Gives `pane` the second half of `other`. Like a new pane, it joins no running broadcast.
    pub(crate) fn move_beside(
        &mut self,
        pane: PaneId,
        other: PaneId,
        axis: Axis,
    ) -> Result<(), Error> {
        if pane == other {
            return Err(Error::Failed("the pane is there already; name another tab".into()));
        }
        let (workspace, tab) = (self.panes[&other].workspace, self.tab_of(other));
        let (id, member) = (tab.id, !tab.broadcast && !tab.is_cluster);
        self.check_split(other, axis)?;
        if self.panes[&pane].tab == id {
            self.change_tab(pane, |tab, _| tab.layout.remove(pane));
        } else {
            self.leave_tab(pane)?;
            let own = self.panes.get_mut(&pane).expect("it is open");
            (own.workspace, own.tab) = (workspace, id);
            own.set_member(member);
        }
        self.change_tab(other, |tab, _| {
            tab.layout.split(other, axis, pane);
            tab.zoomed = false;
        });
        Ok(())
    }

    fn leave_tab(&mut self, pane: PaneId) -> Result<(), Error> {
        if self.tab_of(pane).stage.is_some() {
            let advice = "wait for its end, or stop it with Ctrl-C";
            return Err(Error::Failed(format!("a rollout is running in its tab; {advice}")));
        }
        self.change_tab(pane, |tab, _| tab.wide.as_mut().map(|wide| wide.remove(&pane)));
        self.take_out(pane);
        self.panes[&pane].session.report_next_stir();
        Ok(())
    }
}
