//! Copying the screen of one pane to the canvas.

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::{Position, Rect};
use sessmux_core::{Session, Watch};
use sessmux_vt::Terminal;
use tokio::time::Instant;

use crate::draw::{Canvas, Keywords, Wanted};
use crate::title;

/// How long a program may hold its screen back with mode 2026.
pub(super) const LONGEST_HOLD: Duration = Duration::from_millis(150);

pub(super) struct Pane {
    pub(super) session: Arc<Session>,
    pub(super) watch: Arc<Watch>,
    /// The part of it that is on this screen.
    pub(super) area: Rect,
    pub(super) focused: bool,
    pub(super) drawn_version: u64,
    pub(super) keywords: Option<Arc<Keywords>>,
    /// The title of a sessmux that runs in it, and whether the outer title has yet to tell of it.
    pub(super) nested: String,
    pub(super) is_retitled: bool,
    /// In copy mode, the place of its cursor. `compose` alone paints it then.
    pub(super) copying: Option<Position>,
    pub(super) held_until: Option<Instant>,
    /// The synchronized update that took too long, and holds nothing back any more.
    pub(super) overdue: Option<u64>,
}

impl Pane {
    pub(super) fn take_copied(&self, copied: &mut Option<(Arc<Session>, bytes::Bytes)>) {
        if let Some(text) = self.watch.take_copied().filter(|_| !self.area.is_empty()) {
            *copied = Some((self.session.clone(), text));
        }
    }

    /// Copies the rows that have changed, unless the program is in the middle of an update.
    pub(super) fn paint(
        &mut self,
        terminal: &Terminal,
        canvas: &mut Canvas,
        wanted: &mut Wanted,
        now: Instant,
    ) -> bool {
        let (modes, nested) = (terminal.modes(), title::nested(terminal.title()));
        if nested != self.nested {
            (self.nested, self.is_retitled) = (nested.into(), true);
        }
        if let Some(cursor) = self.copying {
            if self.focused {
                *wanted = Wanted { modes, cursor: Some(cursor.into()), ..Wanted::default() };
            }
            return std::mem::replace(&mut self.drawn_version, terminal.version()) == 0;
        }
        let update = terminal.open_update();
        if update.is_some() && update != self.overdue && self.drawn_version > 0 {
            if *self.held_until.get_or_insert(now + LONGEST_HOLD) > now {
                return false;
            }
            self.overdue = update;
        }
        self.held_until = None;
        let cursor = terminal.cursor();
        // A screen that is smaller than the pane shows the rows up to the cursor.
        let skipped = (cursor.row + 1).saturating_sub(self.area.height);
        let is_cut = self.area.height < terminal.size().rows;
        let is_stale = |row| is_cut || terminal.row_changed_since(row, self.drawn_version);
        match self.keywords.as_ref().filter(|it| it.apply_to(modes.alternate_screen)) {
            Some(keywords) => self.paint_marked(terminal, keywords, skipped, is_stale, canvas),
            None => (skipped..terminal.size().rows)
                .zip(self.area.rows())
                .filter(|(row, _)| is_stale(*row))
                .for_each(|(row, span)| canvas.paint(span, terminal.cells(row))),
        }
        self.drawn_version = terminal.version();
        if self.focused {
            let position = Position::new(
                self.area.x + cursor.column,
                self.area.y + cursor.row.saturating_sub(skipped),
            );
            let shows = cursor.visible && self.area.contains(position);
            *wanted = Wanted {
                modes,
                cursor: shows.then_some(position.into()),
                cursor_shape: cursor.shape,
            };
        }
        true
    }

    /// Paints whole lines, as a match may run over the edge of a row.
    fn paint_marked(
        &self,
        terminal: &Terminal,
        keywords: &Keywords,
        skipped: u16,
        is_stale: impl Fn(u16) -> bool,
        canvas: &mut Canvas,
    ) {
        let (size, mut start, mut cells) = (terminal.size(), 0, Vec::new());
        for last in (0..size.rows).filter(|&row| !terminal.wraps(row)) {
            let first = std::mem::replace(&mut start, last + 1);
            // The row above may have been part of this line until now.
            if !(first.saturating_sub(1)..=last).any(&is_stale) {
                continue;
            }
            cells.clear();
            cells.extend((first..=last).flat_map(|row| terminal.cells(row)));
            keywords.mark(&mut cells, size.columns.into(), terminal.modes().alternate_screen);
            for (row, cells) in (first..).zip(cells.chunks(size.columns.into())) {
                if let Some(down) = row.checked_sub(skipped).filter(|&it| it < self.area.height) {
                    let span = Rect { y: self.area.y + down, height: 1, ..self.area };
                    canvas.paint(span, cells.iter().copied());
                }
            }
        }
    }
}
