//! The mouse inside a pane whose program has not asked for it.

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;
use sessmux_core::{Input, PaneId, Session, State};
use sessmux_vt::{Key, KeyCode, Modifiers, Mouse, Point};
use tokio::time::Instant;

use super::reader::Reader;
use super::selection::{Selection, Shape};
use crate::client::Client;
use crate::mouse::Gesture;

const WHEEL_ROWS: isize = 3;
/// Clicks on one cell that follow each other this closely count together.
const CLICK_GAP: Duration = Duration::from_millis(400);
/// How often a drag beyond the edge scrolls.
const SCROLL_STEP: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Pointer {
    click: Option<Click>,
    drag: Option<Drag>,
}

struct Click {
    cell: (u16, u16),
    time: Instant,
    count: u8,
}

/// The time from a press to its release.
struct Drag {
    pane: PaneId,
    area: Rect,
    mouse: Mouse,
    /// What the pane showed at the press. It takes over once something is selected.
    waiting: Option<Reader>,
    /// Copy mode is only for this drag.
    is_passing: bool,
    next_scroll: Option<Instant>,
}

impl Pointer {
    pub(super) fn let_go(&mut self) {
        self.drag = None;
    }

    fn count_click(&mut self, mouse: Mouse) -> u8 {
        let (cell, time) = ((mouse.column, mouse.row), Instant::now());
        let last =
            self.click.take().filter(|last| last.cell == cell && time < last.time + CLICK_GAP);
        let count = last.map_or(1, |last| last.count % 3 + 1);
        self.click = Some(Click { cell, time, count });
        count
    }
}

impl Reader {
    pub(super) fn is_only_scrolled(&self) -> bool {
        self.leaves_at_bottom && self.selection.is_none() && self.prompt.is_none()
    }

    /// Puts the cursor on the nearest cell, which may be past the end of its row.
    fn follow(&mut self, area: Rect, mouse: Mouse) {
        let row = self.top + usize::from(mouse.row.saturating_sub(area.y));
        let column = match row > self.last_row() {
            true => area.width,
            false => mouse.column.saturating_sub(area.x),
        };
        self.cursor = Point { row: row.min(self.bottom()), column: column.min(area.width - 1) };
        self.goal = self.cursor.column;
    }

    fn select_by_mouse(&mut self, shape: Shape) {
        self.selection = Some(Selection { anchor: self.cursor, shape, is_inclusive: true });
    }
}

impl Client {
    /// `area` is where the pane is drawn. The mouse may have left it during a drag.
    pub(crate) fn scroll_or_select(&mut self, session: &Arc<Session>, area: Rect, mouse: Mouse) {
        match Gesture::of(mouse) {
            _ if area.is_empty() => {}
            Gesture::Wheel(step) => self.turn_wheel(session, step),
            Gesture::Press => self.begin_drag(session, area, mouse),
            Gesture::Drag => self.drag_to(area, mouse),
            Gesture::Release => self.end_drag(),
            _ => {}
        }
    }

    fn turn_wheel(&mut self, session: &Arc<Session>, step: isize) {
        let pane = session.id();
        if !self.is_copying(pane) {
            if session.terminal().modes().alternate_screen && session.state() == State::Live {
                return self.wheel_as_keys(session, step);
            }
            if step > 0 || session.terminal().history_len() == 0 {
                return;
            }
            let reader = Reader { leaves_at_bottom: true, ..self.reader_of(session) };
            self.copies.readers.insert(pane, reader);
        }
        let Some(reader) = self.copies.readers.get_mut(&pane) else { return };
        self.is_stale = true;
        reader.scroll(step * WHEEL_ROWS);
        if let Some(drag) = self.copies.pointer.drag.as_ref().filter(|drag| drag.pane == pane) {
            return reader.follow(drag.area, drag.mouse);
        }
        let is_busy = reader.selection.is_some() || reader.prompt.is_some();
        if reader.leaves_at_bottom && step > 0 && reader.top == reader.last_top() && !is_busy {
            self.leave_copy_mode(pane);
        }
    }

    /// To this pane alone: the wheel is never broadcast.
    fn wheel_as_keys(&mut self, session: &Session, step: isize) {
        let key = Key::new(if step < 0 { KeyCode::Up } else { KeyCode::Down }, Modifiers::NONE);
        if !self.attachment.is_read_only() {
            self.display.expect_echo();
            (0..WHEEL_ROWS).for_each(|_| _ = session.send(&Input::Key(key)));
        }
    }

    fn begin_drag(&mut self, session: &Arc<Session>, area: Rect, mouse: Mouse) {
        let (pane, is_passing) = (session.id(), !self.is_copying(session.id()));
        let mut reader =
            self.copies.readers.remove(&pane).unwrap_or_else(|| self.reader_of(session));
        reader.fit(area.width, area.height.into());
        reader.selection = None;
        reader.follow(area, mouse);
        match self.copies.pointer.count_click(mouse) {
            1 => {}
            2 => reader.select_by_mouse(Shape::Words),
            _ => reader.select_by_mouse(Shape::Lines),
        }
        let mut waiting = Some(reader);
        if let Some(reader) = waiting.take_if(|reader| !is_passing || reader.selection.is_some()) {
            self.copies.readers.insert(pane, reader);
            self.is_stale = true;
        }
        self.copies.pointer.drag =
            Some(Drag { pane, area, mouse, waiting, is_passing, next_scroll: None });
    }

    fn drag_to(&mut self, area: Rect, mouse: Mouse) {
        let Some(drag) = &mut self.copies.pointer.drag else { return };
        if (mouse.column, mouse.row) == (drag.mouse.column, drag.mouse.row) {
            return;
        }
        (drag.area, drag.mouse) = (area, mouse);
        if let Some(reader) = drag.waiting.take() {
            self.copies.readers.entry(drag.pane).or_insert(reader);
        }
        let Some(reader) = self.copies.readers.get_mut(&drag.pane) else { return };
        if reader.selection.is_none() {
            const ALT: u16 = 8;
            reader.select_by_mouse(if mouse.button & ALT == 0 {
                Shape::Characters
            } else {
                Shape::Block
            });
        }
        reader.follow(area, mouse);
        drag.next_scroll = drag.next_scroll.or(Some(Instant::now() + SCROLL_STEP));
        (self.copies.pointer.click, self.is_stale) = (None, true);
    }

    /// Scrolls while a drag is held beyond the edge, and says when to do so again.
    pub(crate) fn scroll_under_drag(&mut self, now: Instant) -> Option<Instant> {
        let drag = self.copies.pointer.drag.as_mut()?;
        let due = drag.next_scroll.take()?;
        let reader = self.copies.readers.get_mut(&drag.pane)?;
        let (row, area) = (drag.mouse.row as isize, drag.area);
        let rows = match row {
            _ if row < area.y as isize => row - area.y as isize,
            _ if row >= area.bottom() as isize => row + 1 - area.bottom() as isize,
            // The screen has no row above this one to drag to.
            0 if reader.selection?.anchor.row > reader.top => -1,
            _ => return None,
        };
        if now >= due {
            let top = reader.top;
            reader.scroll(rows);
            reader.follow(area, drag.mouse);
            self.is_stale = true;
            if reader.top == top {
                return None;
            }
        }
        drag.next_scroll = Some(if now >= due { now + SCROLL_STEP } else { due });
        drag.next_scroll
    }

    fn end_drag(&mut self) {
        let Some(drag) = self.copies.pointer.drag.take() else { return };
        let Some(reader) = self.copies.readers.get_mut(&drag.pane) else { return };
        let text = reader.selected_text();
        reader.selection = None;
        reader.place(reader.cursor);
        if drag.is_passing {
            self.leave_copy_mode(drag.pane);
        }
        self.is_stale = true;
        self.copy(text.unwrap_or_default(), false);
    }
}
