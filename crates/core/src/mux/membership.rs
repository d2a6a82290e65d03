//! Adding and removing many panes of a tab at once.

use std::collections::BTreeSet;

use sessmux_inventory::fold_names;

use super::Registry;
use crate::PaneId;
use crate::layout::Preset;

impl Registry {
    /// Lays the tab of `pane` out afresh for `panes`. A name that lists its hosts follows them.
    pub(super) fn retile(&mut self, pane: PaneId, panes: &[PaneId]) {
        let names =
            |panes: &[PaneId]| fold_names(panes.iter().map(|it| self.panes[it].session.label()));
        let (old, new) = (names(&self.tab_of(pane).layout.panes()), names(panes));
        self.change_tab(pane, |tab, area| {
            tab.layout = tab.preset.get_or_insert(Preset::Tiled).arrange(panes, area);
            tab.zoomed &= panes.len() > 1;
            if tab.name == Some(old) {
                tab.name = Some(new);
            }
        });
    }

    /// Hangs up those of `leaving` that are still there. They are of one tab. With `holds_keys`,
    /// keys on their way to one of them do not land in a broadcast.
    pub(crate) fn remove_panes(&mut self, leaving: &BTreeSet<PaneId>, holds_keys: bool) {
        let Some(&any) = leaving.iter().find(|pane| self.panes.contains_key(pane)) else { return };
        let (focus, all) = (self.tab_of(any).focus, self.tab_of(any).layout.panes());
        let (mut gone, staying): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| leaving.contains(it));
        let loses_focus = leaving.contains(&focus);
        let typists = if holds_keys && loses_focus { self.typists_of(focus) } else { Vec::new() };
        let Some(&heir) = staying.iter().min_by_key(|it| !self.panes[it].member) else {
            // The last pane takes the tab with it.
            self.retile(any, &[focus]);
            gone.retain(|pane| *pane != focus);
            gone.into_iter().for_each(|pane| self.hang_up(pane));
            return self.retire_pane(focus);
        };
        if loses_focus {
            self.change_tab(any, |tab, _| (tab.focus, tab.zoomed) = (heir, false));
        }
        self.retile(any, &staying);
        gone.into_iter().for_each(|pane| self.hang_up(pane));
        self.hold(&typists);
    }
}
