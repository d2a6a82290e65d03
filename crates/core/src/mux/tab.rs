//! A tab: panes, their layout, and the focus.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sessmux_vt::Size;

use super::Stage;
use crate::fold::{Follower, Groups};
use crate::guard::{Guard, Survey};
use crate::id::TabId;
use crate::layout::{Layout, Preset, SHORTEST};
use crate::{Area, Mark, PaneId};

/// Reflowing to fewer columns would turn each line into so many rows that history is lost, so a
/// narrower tile shows part of its pane.
const NARROWEST: u16 = 10;

/// The smallest tile that is worth showing, with its border.
const READABLE: Size = Size { columns: 38, rows: 6 };

/// Whether two groups fit side by side, with 80 columns each.
pub(crate) fn has_room_beside(area: Area) -> bool {
    area.columns >= 2 * 82
}

/// All panes of a folded tab have one size, whether they show or not, so that they wrap alike.
fn folded_room(area: Area) -> Area {
    let columns = if has_room_beside(area) { area.columns / 2 } else { area.columns };
    Area {
        columns: columns.max(READABLE.columns + 4),
        rows: area.rows.max(READABLE.rows + 2),
        ..area
    }
    .inside()
}

pub(crate) struct Tab {
    pub(crate) id: TabId,
    /// Without one, it goes by its focused pane.
    pub(crate) name: Option<String>,
    pub(crate) layout: Layout,
    pub(crate) preset: Option<Preset>,
    pub(crate) focus: PaneId,
    pub(crate) last_focus: Option<PaneId>,
    pub(crate) mark: Option<Mark>,
    pub(crate) zoomed: bool,
    pub(crate) broadcast: bool,
    pub(crate) is_cluster: bool,
    /// Unless the user has said, a cluster folds when its tiles are too small to read.
    pub(crate) wants_fold: Option<bool>,
    /// Besides those of the config.
    pub(crate) masks: Vec<String>,
    /// The clients that show the tab keep it alive, and it keeps `groups` up to date.
    pub(crate) follower: Weak<Follower>,
    pub(crate) groups: Option<Groups>,
    /// The members before the broadcast was narrowed.
    pub(crate) wide: Option<BTreeSet<PaneId>>,
    pub(crate) guard: Arc<Mutex<Guard>>,
    /// Unless the user has said, the config decides.
    pub(crate) wants_guard: Option<bool>,
    /// Set while the guard is asking.
    pub(crate) held: Option<Arc<Survey>>,
    /// Set while a rollout runs.
    pub(crate) stage: Option<Stage>,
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
            last_focus: None,
            mark: None,
            zoomed: false,
            broadcast: false,
            is_cluster: false,
            wants_fold: None,
            masks: Vec::new(),
            follower: Weak::new(),
            groups: None,
            wide: None,
            guard: Arc::default(),
            wants_guard: None,
            held: None,
            stage: None,
        }
    }

    pub(crate) fn is_folded(&self, area: Area) -> bool {
        self.folds(&self.layout.tiles(area))
    }

    fn folds(&self, tiles: &[(PaneId, Area)]) -> bool {
        let is_small =
            |(_, tile): &(_, Area)| tile.columns < READABLE.columns || tile.rows < READABLE.rows;
        tiles.len() > 1
            && self.wants_fold.unwrap_or_else(|| self.is_cluster && tiles.iter().any(is_small))
    }

    pub(crate) fn shown_groups(&self) -> Option<Groups> {
        self.groups.clone().filter(|_| self.follower.strong_count() > 0)
    }

    /// Places every pane. If some tile is too small to draw, only the focused pane shows.
    pub(crate) fn place(&self, area: Area) -> Vec<Placement> {
        let tiles = self.layout.tiles(area);
        if self.folds(&tiles) {
            let place = |(pane, _)| {
                let shows = pane == self.focus;
                let content = if shows && self.zoomed { area } else { folded_room(area) };
                Placement { pane, border: None, content, shows }
            };
            return tiles.into_iter().map(place).collect();
        }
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
