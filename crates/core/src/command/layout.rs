use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::Error;
use crate::layout::{Direction, Preset};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Resize {
    #[command(flatten)]
    target: Target,
    /// Which of its borders [default: the right or lower one, if it has one]
    #[arg(long)]
    edge: Option<Direction>,
    /// Which way the border moves
    direction: Direction,
    /// How far
    #[arg(default_value_t = 1)]
    cells: u16,
}

impl Resize {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        if self.edge.is_some_and(|edge| edge.axis() != self.direction.axis()) {
            let rule = "a left or right edge moves left or right, and the others up or down";
            return Err(Error::Usage(rule.into()));
        }
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, area| {
            tab.zoomed = false;
            tab.layout.resize(area, pane, self.edge, self.direction, self.cells);
        });
        Ok(())
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Zoom {
    #[command(flatten)]
    target: Target,
}

impl Zoom {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, _| {
            tab.zoomed = (!tab.zoomed || tab.focus != pane) && tab.layout.panes().len() > 1;
            tab.focus = pane;
        });
        Ok(())
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Arrange {
    #[command(flatten)]
    target: Target,
    /// The layout [default: the next one]
    layout: Option<Preset>,
}

impl Arrange {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, area| {
            let (panes, before) = (tab.layout.panes(), tab.layout.tiles(area));
            // With few panes, some presets look alike, and a key that does nothing seems broken.
            let following = std::iter::successors(
                Some(tab.preset.map_or(Preset::Tiled, Preset::next)),
                |preset| Some(preset.next()),
            );
            let differs = |preset: &Preset| preset.arrange(&panes, area).tiles(area) != before;
            if let Some(preset) = self.layout.or_else(|| following.take(5).find(differs)) {
                (tab.layout, tab.preset, tab.zoomed) =
                    (preset.arrange(&panes, area), Some(preset), false);
            }
        });
        Ok(())
    }
}
