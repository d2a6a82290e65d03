use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::layout::Direction;
use crate::mux::{Registry, Tab};
use crate::{Area, Error, Group, PaneId};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Focus {
    #[command(flatten)]
    target: Target,
    /// Where to go from that pane
    step: Option<Step>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
pub(super) enum Step {
    Left,
    Right,
    Up,
    Down,
    Next,
    Previous,
    /// The pane that had the focus before
    Last,
}

impl Step {
    pub(super) fn from(self, pane: PaneId, tab: &Tab, area: Area) -> Option<PaneId> {
        let beside = |side| tab.layout.neighbour(area, pane, side);
        let panes = tab.layout.panes();
        let index = panes.iter().position(|&own| own == pane)?;
        match self {
            Self::Left => beside(Direction::Left),
            Self::Right => beside(Direction::Right),
            Self::Up => beside(Direction::Up),
            Self::Down => beside(Direction::Down),
            Self::Next => Some(panes[(index + 1) % panes.len()]),
            Self::Previous => Some(panes[(index + panes.len() - 1) % panes.len()]),
            Self::Last => tab.last_focus.filter(|last| panes.contains(last)),
        }
    }

    /// In a folded tab, left and right stay within the group, and the others go to another one.
    pub(super) fn among(
        self,
        groups: &[Group],
        pane: PaneId,
        registry: &Registry,
    ) -> Option<PaneId> {
        let turn = |index: usize, count: usize| match self {
            Self::Right | Self::Down | Self::Next => (index + 1) % count,
            Self::Left | Self::Up | Self::Previous | Self::Last => (index + count - 1) % count,
        };
        // The groups lag, so a pane of theirs may have closed, or moved to another tab.
        let present =
            |id: &PaneId| registry.panes.get(id).filter(|it| it.tab == registry.panes[&pane].tab);
        let index = groups.iter().position(|group| group.panes().contains(&pane))?;
        if let Self::Left | Self::Right = self {
            let panes = groups[index].panes();
            let next = panes[turn(panes.iter().position(|&own| own == pane)?, panes.len())];
            return present(&next).map(|_| next);
        }
        // One that is out of the broadcast would keep the keys for itself.
        let open = groups[turn(index, groups.len())]
            .panes()
            .iter()
            .filter_map(|id| Some((*id, present(id)?)));
        open.min_by_key(|(_, pane)| !pane.member).map(|(id, _)| id)
    }
}

impl Focus {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let (workspace, index) = (registry.panes[&pane].workspace, registry.tab_index(pane));
        registry.workspace_mut(workspace).select(index);
        let (tab, area) = (registry.tab_of(pane), registry.workspaces[&workspace].area);
        let groups = tab.shown_groups().filter(|_| tab.is_folded(area));
        let step = |step: Step| match &groups {
            Some(groups) if !matches!(step, Step::Last) => step.among(groups, pane, &registry),
            _ => step.from(pane, tab, area),
        };
        let focus = self.step.and_then(step).unwrap_or(pane);
        registry.change_tab(pane, |tab, _| {
            tab.zoomed &= focus == tab.focus || groups.is_some();
            tab.focus = focus;
        });
        Ok(())
    }
}
