//! Taking layouts apart and putting them together, for saved workspaces.

use super::{Area, Axis, Layout, Part, Preset};
use crate::PaneId;

impl Layout {
    /// A split of one or more layouts, each with its share.
    pub(crate) fn of_shares(axis: Axis, parts: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let mut parts =
            Vec::from_iter(parts.into_iter().map(|(share, layout)| Part { share, layout }));
        if parts.len() == 1 { parts.remove(0).layout } else { Self::Split(axis, parts) }
    }

    /// What it is split into, each with its share.
    pub(crate) fn shares(&self) -> Vec<(f64, &Self)> {
        let Self::Split(_, parts) = self else { return Vec::new() };
        parts.iter().map(|part| (part.share, &part.layout)).collect()
    }

    /// Whether `preset` made it, at any size of terminal, and nothing has moved since.
    pub(crate) fn is_as(&self, preset: Preset) -> bool {
        let panes = self.panes();
        if preset != Preset::Tiled {
            return *self == preset.arrange(&panes, Area::default());
        }
        let columns = match self {
            Self::Split(Axis::Down, rows) => rows[0].layout.panes().len(),
            _ => panes.len(),
        };
        let rows = panes.chunks(columns).map(|row| Preset::Columns.arrange(row, Area::default()));
        *self == Self::even(Axis::Down, rows)
    }

    fn fill(&mut self, parts: &mut impl Iterator<Item = Self>) {
        match self {
            Self::Pane(_) => *self = parts.next().expect("each place has its part"),
            Self::Split(_, own) => own.iter_mut().for_each(|part| part.layout.fill(parts)),
        }
    }
}

impl Preset {
    /// Lays out one or more parts as if each were a pane. `part` makes one, given its room.
    pub(crate) fn arrange_parts<T>(
        self,
        parts: Vec<T>,
        area: Area,
        mut part: impl FnMut(T, Area) -> Layout,
    ) -> Layout {
        let mut layout = self.arrange(&vec![PaneId(0); parts.len()], area);
        let tiles = layout.tiles(area);
        layout.fill(&mut parts.into_iter().zip(tiles).map(|(it, (_, area))| part(it, area)));
        layout
    }
}
