//! The tree of nested splits in a tab.

mod area;
mod outline;
mod preset;
mod swap;
#[cfg(test)]
mod tests;

pub use area::Area;
pub(crate) use area::{Axis, Direction};
pub(crate) use preset::Preset;

use crate::PaneId;

/// The shortest side of a tile: one cell and its borders.
pub(crate) const SHORTEST: u16 = 3;

/// Parts hold shares and not cells, so a terminal that shrinks and grows again gets the same
/// layout back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Layout {
    Pane(PaneId),
    Split(Axis, Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    share: f64,
    layout: Layout,
}

impl Layout {
    /// Every pane, in reading order.
    pub(crate) fn panes(&self) -> Vec<PaneId> {
        self.tiles(Area::default()).into_iter().map(|(pane, _)| pane).collect()
    }

    /// Divides `area` among the panes, leaving no gap.
    pub(crate) fn tiles(&self, area: Area) -> Vec<(PaneId, Area)> {
        let mut tiles = Vec::new();
        self.collect_tiles(area, &mut tiles);
        tiles
    }

    fn collect_tiles(&self, area: Area, tiles: &mut Vec<(PaneId, Area)>) {
        match self {
            Self::Pane(pane) => tiles.push((*pane, area)),
            Self::Split(axis, parts) => {
                for (part, area) in parts.iter().zip(divide(parts, *axis, area)) {
                    part.layout.collect_tiles(area, tiles);
                }
            }
        }
    }

    fn holds(&self, pane: PaneId) -> bool {
        match self {
            Self::Pane(own) => *own == pane,
            Self::Split(_, parts) => parts.iter().any(|part| part.layout.holds(pane)),
        }
    }

    /// The fewest cells along `axis` in which every pane shows.
    fn shortest(&self, axis: Axis) -> u16 {
        let Self::Split(own, parts) = self else { return SHORTEST };
        let lengths = parts.iter().map(|part| part.layout.shortest(axis));
        lengths.fold(0, if *own == axis { u16::saturating_add } else { u16::max })
    }

    /// Gives the second half of `pane` to `new`.
    pub(crate) fn split(&mut self, pane: PaneId, axis: Axis, new: PaneId) {
        match self {
            Self::Pane(own) if *own == pane => {
                *self = Self::even(axis, [pane, new].map(Self::Pane))
            }
            Self::Pane(_) => {}
            Self::Split(own, parts) => {
                let Some(index) = position(parts, pane) else { return };
                let part = &mut parts[index];
                if *own == axis && part.layout == Self::Pane(pane) {
                    part.share /= 2.0;
                    let second = Part { share: part.share, layout: Self::Pane(new) };
                    parts.insert(index + 1, second);
                } else {
                    part.layout.split(pane, axis, new);
                }
            }
        }
    }

    /// Gives the room of `pane` to the part beside it, and returns a pane of that part. The last
    /// pane stays.
    pub(crate) fn remove(&mut self, pane: PaneId) -> Option<PaneId> {
        let Self::Split(_, parts) = self else { return None };
        let index = position(parts, pane)?;
        if parts[index].layout != Self::Pane(pane) {
            return parts[index].layout.remove(pane);
        }
        let share = parts.remove(index).share;
        let heir = &mut parts[index.saturating_sub(1)];
        heir.share += share;
        let heir = heir.layout.panes().first().copied();
        if parts.len() == 1 {
            *self = parts.remove(0).layout;
        }
        heir
    }

    /// Moves the divider at an `edge` of `pane`, or else its nearest, by `cells`, as far as the
    /// panes beyond allow. Returns whether there is such a divider.
    pub(crate) fn resize(
        &mut self,
        area: Area,
        pane: PaneId,
        edge: Option<Direction>,
        to: Direction,
        cells: u16,
    ) -> bool {
        let Self::Split(axis, parts) = self else { return false };
        let Some(index) = position(parts, pane) else { return false };
        let (axis, areas) = (*axis, divide(parts, *axis, area));
        if parts[index].layout.resize(areas[index], pane, edge, to, cells) {
            return true;
        }
        let before = match edge {
            None => index.min(parts.len() - 2),
            Some(edge) if edge.is_forward() => index,
            Some(_) => index.wrapping_sub(1),
        };
        if axis != to.axis() || before > parts.len() - 2 {
            return false;
        }
        let (grows, shrinks) =
            if to.is_forward() { (before, before + 1) } else { (before + 1, before) };
        let spare =
            areas[shrinks].length(axis).saturating_sub(parts[shrinks].layout.shortest(axis));
        let cells = f64::from(cells.min(spare));
        if cells > 0.0 {
            for (part, area) in parts.iter_mut().zip(areas) {
                part.share = area.length(axis).max(1).into();
            }
            parts[grows].share += cells;
            parts[shrinks].share -= cells;
        }
        true
    }

    /// The pane that shares the most border with one side of `pane`.
    pub(crate) fn neighbour(&self, area: Area, pane: PaneId, side: Direction) -> Option<PaneId> {
        let tiles = self.tiles(area);
        let &(_, own) = tiles.iter().find(|(id, _)| *id == pane)?;
        let contacts = tiles.iter().rev().map(|&(id, other)| (own.contact(side, other), id));
        let touching = contacts.filter(|&(cells, id)| cells > 0 && id != pane);
        touching.max_by_key(|&(cells, _)| cells).map(|(_, id)| id)
    }

    fn even(axis: Axis, layouts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> =
            layouts.into_iter().map(|layout| Part { share: 1.0, layout }).collect();
        if parts.len() == 1 { parts.remove(0).layout } else { Self::Split(axis, parts) }
    }
}

fn position(parts: &[Part], pane: PaneId) -> Option<usize> {
    parts.iter().position(|part| part.layout.holds(pane))
}

/// Cuts `area` by shares. If there is room for all, no part gets less than it needs.
fn divide(parts: &[Part], axis: Axis, area: Area) -> Vec<Area> {
    let length = area.length(axis);
    let mut needs: Vec<u16> = parts.iter().map(|part| part.layout.shortest(axis)).collect();
    let mut needed = needs.iter().copied().fold(0, u16::saturating_add);
    if needed > length {
        needs.fill(0);
        needed = 0;
    }
    let total: f64 = parts.iter().map(|part| part.share).sum();
    let (mut shares, mut start) = (0.0, 0);
    let cut = |(part, need): (&Part, u16)| {
        shares += part.share;
        needed -= need;
        let wanted = (f64::from(length) * shares / total).round() as u16;
        let end = wanted.clamp(start + need, length - needed);
        let slice = area.slice(axis, area.start(axis) + start, end - start);
        start = end;
        slice
    };
    parts.iter().zip(needs).map(cut).collect()
}
