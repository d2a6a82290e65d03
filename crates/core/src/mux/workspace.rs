//! A workspace: a named set of tabs.

use sessmux_vt::Size;

use super::Tab;
use crate::Area;
use crate::id::TabId;

/// The size of a workspace that no client has attached to yet.
pub(crate) const DETACHED: Size = Size { columns: 200, rows: 50 };

pub(crate) struct Workspace {
    pub(crate) name: String,
    /// Never empty once its first pane is open.
    pub(crate) tabs: Vec<Tab>,
    pub(crate) current: usize,
    pub(super) previous: Option<TabId>,
    /// The tab that a client was last given to show.
    pub(super) shown: Option<TabId>,
    /// Those of the terminal that came to it last.
    pub(crate) colors: Option<std::sync::Arc<sessmux_vt::Colors>>,
    /// The room for panes.
    pub(crate) area: Area,
    /// When it was last made, attached to or typed into, by `Registry::tick`.
    pub(crate) used: u64,
}

impl Workspace {
    pub(crate) fn tab(&self) -> &Tab {
        &self.tabs[self.current]
    }

    pub(crate) fn position(&self, tab: TabId) -> Option<usize> {
        self.tabs.iter().position(|own| own.id == tab)
    }

    pub(crate) fn select(&mut self, index: usize) {
        if index != self.current {
            self.previous = Some(self.tab().id);
            self.current = index;
        }
    }

    pub(crate) fn select_newest(&mut self) {
        self.select(self.tabs.len() - 1);
    }

    pub(crate) fn previous(&self) -> Option<usize> {
        self.position(self.previous?)
    }

    /// Closing the current tab goes back to the one that was current before it.
    pub(super) fn remove(&mut self, index: usize) {
        self.tabs.remove(index);
        if index == self.current {
            self.current = self.previous().unwrap_or(index.saturating_sub(1));
        } else if index < self.current {
            self.current -= 1;
        }
    }
}

/// What a terminal leaves for panes, above its status line.
pub(crate) fn room(terminal: Size) -> Area {
    Area::of(Size::new(terminal.columns, terminal.rows.saturating_sub(1)))
}
