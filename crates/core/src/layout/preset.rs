//! Ready-made layouts.

use serde::{Deserialize, Serialize};

use super::{Area, Axis, Layout, Part};
use crate::PaneId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub(crate) enum Preset {
    /// A grid
    Tiled,
    /// Side by side
    Columns,
    /// One above the other
    Rows,
    /// The first pane on the left, the rest beside it
    MainLeft,
    /// The first pane on top, the rest below it
    MainTop,
}

impl Preset {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Tiled => Self::Columns,
            Self::Columns => Self::Rows,
            Self::Rows => Self::MainLeft,
            Self::MainLeft => Self::MainTop,
            Self::MainTop => Self::Tiled,
        }
    }

    /// Lays out one or more panes.
    pub(crate) fn arrange(self, panes: &[PaneId], area: Area) -> Layout {
        match self {
            Self::Tiled => {
                let rows = panes.chunks(grid_columns(panes.len(), area));
                Layout::even(Axis::Down, rows.map(|row| line(Axis::Across, row)))
            }
            Self::Columns => line(Axis::Across, panes),
            Self::Rows => line(Axis::Down, panes),
            Self::MainLeft => main_and_rest(Axis::Across, panes),
            Self::MainTop => main_and_rest(Axis::Down, panes),
        }
    }
}

fn line(axis: Axis, panes: &[PaneId]) -> Layout {
    Layout::even(axis, panes.iter().copied().map(Layout::Pane))
}

fn main_and_rest(axis: Axis, panes: &[PaneId]) -> Layout {
    match panes {
        [main, rest @ ..] if !rest.is_empty() => {
            let main = Part { share: 3.0, layout: Layout::Pane(*main) };
            Layout::Split(axis, vec![main, Part { share: 2.0, layout: line(axis.other(), rest) }])
        }
        _ => line(axis, panes),
    }
}

/// Picks the grid whose tiles hold the most of an 80x24 screen.
fn grid_columns(count: usize, area: Area) -> usize {
    let fit = |&columns: &usize| {
        let width = (usize::from(area.columns) / columns).saturating_sub(2);
        let height = (usize::from(area.rows) / count.div_ceil(columns)).saturating_sub(2);
        ((width * 24).min(height * 80), width * height)
    };
    (1..=count).rev().max_by_key(fit).unwrap_or(1)
}
