//! A tab: panes, their layout, and the focus.

use sessmux_vt::Size;

use crate::id::TabId;
use crate::layout::{Layout, Preset, SHORTEST};
use crate::{Area, PaneId};

/// Reflowing to fewer columns would turn each line into so many rows that history is lost, so a
/// narrower tile shows part of its pane.
const NARROWEST: u16 = 10;

pub(crate) struct Tab {
    pub(crate) id: TabId,
    /// Without one, it goes by its focused pane.
    pub(crate) name: Option<String>,
    pub(crate) layout: Layout,
    pub(crate) preset: Option<Preset>,
    pub(crate) focus: PaneId,
    pub(crate) zoomed: bool,
    pub(crate) broadcast: bool,
    pub(crate) is_cluster: bool,
}

/// Where a pane is, or would be if it showed.
pub(crate) struct Placement {
    pub(crate) pane: PaneId,
    pub(crate) border: Option<Area>,
    pub(crate) content: Area,
    pub(crate) shows: bool,
}

impl Placement {
    pub(crate) fn size(&self) -> Size {
        Size::new(self.content.columns.max(NARROWEST), self.content.rows)
    }
}

impl Tab {
    pub(crate) fn new(id: TabId, pane: PaneId) -> Self {
        Self {
            id,
            name: None,
            layout: Layout::Pane(pane),
            preset: None,
            focus: pane,
            zoomed: false,
            broadcast: false,
            is_cluster: false,
        }
    }

    /// Places every pane. If some tile is too small to draw, only the focused pane shows.
    pub(crate) fn place(&self, area: Area) -> Vec<Placement> {
        let tiles = self.layout.tiles(area);
        let cramped = tiles.iter().any(|(_, tile)| tile.columns.min(tile.rows) < SHORTEST);
        let alone = self.zoomed || cramped || tiles.len() == 1;
        let place = |(pane, tile): (PaneId, Area)| {
            if alone && pane == self.focus || cramped {
                Placement { pane, border: None, content: area, shows: pane == self.focus }
            } else {
                Placement { pane, border: Some(tile), content: tile.inside(), shows: !alone }
            }
        };
        tiles.into_iter().map(place).collect()
    }
}
