//! The part of a list that is on the screen.

use std::cell::Cell;

use ratatui::layout::Rect;
use sessmux_vt::Mouse;

/// Where the rows were last drawn, and how many had scrolled away.
#[derive(Default)]
pub(crate) struct Viewport(Cell<(Rect, usize)>);

impl Viewport {
    /// Gives the first row to draw in `area`, so that row `wanted` of `count` shows. It moves no
    /// more than it must.
    pub(crate) fn scroll(&self, area: Rect, wanted: usize, count: usize) -> usize {
        let rows = usize::from(area.height).max(1);
        let first = self.0.get().1.min(count.saturating_sub(rows));
        let first = first.clamp((wanted + 1).saturating_sub(rows), wanted);
        self.0.set((area, first));
        first
    }

    /// The index of the row under the mouse, which may be past the last.
    pub(crate) fn row_at(&self, mouse: Mouse) -> Option<usize> {
        let (area, first) = self.0.get();
        let is_inside = area.contains((mouse.column, mouse.row).into());
        is_inside.then(|| first + usize::from(mouse.row - area.y))
    }

    /// How many rows a page is.
    pub(crate) fn page(&self) -> isize {
        usize::from(self.0.get().0.height).max(1).cast_signed()
    }
}
