//! The state of the terminal, and what each control function does to it.

mod charset;
mod cursor;
mod dispatch;
mod edit;
mod keyboard;
mod mark;
mod modes;
mod osc;
mod pen;
mod print;
mod prompt;
mod reports;
mod reset;
mod screens;
mod title;

use std::ops::Range;
use std::sync::Arc;

use crate::screen::{Grid, History, Position, Tables};
use crate::{Colors, Modes, Size};
use charset::Charsets;
use cursor::{SavedCursor, TabStops};
use keyboard::Keyboard;
use mark::Mark;
pub use mark::TextLine;
use modes::Settings;
#[cfg(test)]
pub(crate) use osc::CLIPBOARD_LIMIT;
pub use osc::ReportedFolder;
pub(crate) use osc::osc_limit;
use pen::Pen;
use prompt::Prompt;
use title::Title;

pub(crate) struct Emulator {
    /// The screen that is showing.
    pub(crate) grid: Grid,
    /// The other screen. The alternate one exists only once a program has asked for it.
    hidden: Option<Grid>,
    pub(crate) history: History,
    pub(crate) tables: Tables,
    /// The size of the tables just after their last compaction.
    live_entries: usize,
    /// How much has been asked for in links since then.
    new_link_bytes: usize,
    mark: Mark,
    prompt: Prompt,

    pub(crate) cursor: Position,
    /// Where the cursor left the primary screen, while the alternate one shows.
    primary_cursor: Position,
    /// For the primary and the alternate screen.
    saved: [SavedCursor; 2],
    pen: Pen,
    charsets: Charsets,
    /// What REP repeats.
    last_printed: Option<char>,
    /// The rows that scroll.
    region: Range<usize>,
    tabs: TabStops,

    pub(crate) modes: Modes,
    pub(crate) settings: Settings,
    /// How many synchronized updates have begun.
    pub(crate) updates: u64,
    keyboard: Keyboard,
    pub(crate) colors: Option<Arc<Colors>>,
    pub(crate) folder: Option<ReportedFolder>,
    pub(crate) copied: Option<Vec<u8>>,
    pub(crate) title: Title,
    pub(crate) replies: Vec<u8>,
    pub(crate) bell: bool,
}

impl Emulator {
    pub(crate) fn new(size: Size, history_rows: usize) -> Emulator {
        Emulator {
            grid: Grid::new(size, 1),
            hidden: None,
            history: History::new(history_rows),
            tables: Tables::default(),
            live_entries: 0,
            new_link_bytes: 0,
            mark: Mark::default(),
            prompt: Prompt::default(),
            cursor: Position::default(),
            primary_cursor: Position::default(),
            saved: Default::default(),
            pen: Pen::default(),
            charsets: Charsets::default(),
            last_printed: None,
            region: 0..usize::from(size.rows),
            tabs: TabStops::new(usize::from(size.columns)),
            modes: Modes::default(),
            settings: Settings::default(),
            updates: 0,
            keyboard: Keyboard::default(),
            colors: None,
            folder: None,
            copied: None,
            title: Title::default(),
            replies: Vec::new(),
            bell: false,
        }
    }

    /// Call before adding to the tables. A compaction reads every cell, so it waits for a number
    /// of new entries in proportion to the screen.
    #[inline]
    fn make_room_in_tables(&mut self) {
        let allowance = 64 + self.grid.columns() * self.grid.height() / 4;
        if self.tables.len() > self.live_entries + allowance {
            self.compact_tables();
        }
    }

    fn compact_tables(&mut self) {
        let old = std::mem::take(&mut self.tables);
        for grid in std::iter::once(&mut self.grid).chain(&mut self.hidden) {
            grid.slots_mut().for_each(|slot| self.tables.adopt(&old, slot));
        }
        let uncut = self.prompt.uncut.iter_mut().flat_map(|row| &mut row.slots);
        uncut.for_each(|slot| self.tables.adopt(&old, slot));
        self.pen.register(&mut self.tables);
        (self.live_entries, self.new_link_bytes) = (self.tables.len(), 0);
    }
}
