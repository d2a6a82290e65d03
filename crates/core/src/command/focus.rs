use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::layout::Direction;
use crate::mux::Tab;
use crate::{Area, Error, PaneId};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Focus {
    #[command(flatten)]
    target: Target,
    /// Where to go from that pane
    step: Option<Step>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
enum Step {
    Left,
    Right,
    Up,
    Down,
    Next,
    Previous,
}

impl Step {
    fn from(self, pane: PaneId, tab: &Tab, area: Area) -> Option<PaneId> {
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
        }
    }
}

impl Focus {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let (workspace, index) = (registry.panes[&pane].workspace, registry.tab_index(pane));
        registry.workspace_mut(workspace).select(index);
        registry.change_tab(pane, |tab, area| {
            let focus = self.step.and_then(|step| step.from(pane, tab, area)).unwrap_or(pane);
            tab.zoomed &= focus == tab.focus;
            tab.focus = focus;
        });
        Ok(())
    }
}
