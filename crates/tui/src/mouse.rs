//! What the mouse does.

use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use sessmux_core::{Input, PaneId, Session};
use sessmux_vt::{Key, KeyCode, Modifiers, Mouse, MouseTracking};

use crate::chrome::{Target, rect};
use crate::client::Client;
use crate::mode::Mode;

/// How many rows of a list one notch of the wheel moves.
const NOTCH: usize = 3;

/// A mouse event, by what it means to us.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gesture {
    /// Of the left button, as are the next two.
    Press,
    Drag,
    Release,
    /// Downwards, if positive.
    Wheel(isize),
    Other,
}

impl Gesture {
    pub(crate) fn of(mouse: Mouse) -> Self {
        const MODIFIERS: u16 = 4 | 8 | 16;
        match (mouse.button & !MODIFIERS, mouse.released) {
            (0, false) => Self::Press,
            (32, _) => Self::Drag,
            (0 | 3, _) => Self::Release,
            (64, false) => Self::Wheel(-1),
            (65, false) => Self::Wheel(1),
            _ => Self::Other,
        }
    }
}

/// A drag stays with what it began on, wherever the mouse goes.
pub(crate) enum Grip {
    Pane(PaneId),
    Border { pane: PaneId, side: Side, has_moved: bool },
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Left,
    Right,
    Up,
    Down,
}

impl Side {
    fn at(position: Position, border: Rect) -> Option<Self> {
        let sides = [Self::Left, Self::Right, Self::Up, Self::Down];
        sides.into_iter().find(|side| side.distance(position, border) == 0)
    }

    /// How far right of this side, or below it, a position is.
    fn distance(self, Position { x, y }: Position, border: Rect) -> i32 {
        let (own, edge) = match self {
            Self::Left => (x, border.left()),
            Self::Right => (x, border.right().saturating_sub(1)),
            Self::Up => (y, border.top()),
            Self::Down => (y, border.bottom().saturating_sub(1)),
        };
        i32::from(own) - i32::from(edge)
    }

    /// Its name, and those of the two ways that it can move.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Left => ["left", "left", "right"],
            Self::Right => ["right", "left", "right"],
            Self::Up => ["up", "up", "down"],
            Self::Down => ["down", "up", "down"],
        }
    }
}

impl Client {
    pub(crate) fn point(&mut self, mouse: Mouse) {
        const MOTION: u16 = 32;
        let (gesture, position) = (Gesture::of(mouse), Position::new(mouse.column, mouse.row));
        let goes_on = mouse.released || mouse.button & MOTION != 0;
        if !goes_on && !matches!(gesture, Gesture::Wheel(_)) {
            self.grip = None;
        }
        match (&self.grip, &self.mode) {
            (Some(Grip::Pane(pane)), _) if goes_on => self.point_in(*pane, mouse),
            (Some(Grip::Border { pane, side, .. }), _) if gesture == Gesture::Drag => {
                self.drag(*pane, *side, position)
            }
            // A drag of a border is not to change where keys go.
            (Some(Grip::Border { pane, has_moved: false, .. }), _) if mouse.released => {
                self.focus(*pane)
            }
            (_, Mode::Help { .. } | Mode::Prefix { .. }) if gesture == Gesture::Press => {
                (self.mode, self.is_stale) = (Mode::Pane, true)
            }
            (_, Mode::Pane) if self.members.is_some() => self.scroll_list(gesture),
            (_, Mode::Pane) if !self.has_panel() => self.point_at(position, mouse, goes_on),
            _ => {}
        }
        self.grip.take_if(|_| mouse.released);
    }

    fn point_at(&mut self, position: Position, mouse: Mouse, goes_on: bool) {
        let Some(chrome) = self.display.chrome().filter(|it| !it.overlay.contains(position)) else {
            return;
        };
        let gesture = Gesture::of(mouse);
        let target = chrome.targets.iter().find(|(area, _)| area.contains(position)).copied();
        let place = self.display.places().find(|(_, area, _)| area.contains(position));
        match (place.map(|(session, _, focused)| (session.id(), focused)), target) {
            (Some((pane, true)), _) if goes_on && gesture == Gesture::Other => {
                self.point_in(pane, mouse)
            }
            _ if goes_on => {}
            (Some((pane, focused)), _) if focused || self.ui.mouse => {
                if !matches!(gesture, Gesture::Wheel(_)) {
                    self.grip = Some(Grip::Pane(pane));
                }
                self.point_in(pane, mouse);
                if !focused && gesture == Gesture::Press {
                    self.focus(pane);
                }
            }
            (None, Some((area, target))) if gesture == Gesture::Press && self.ui.mouse => {
                self.click(target, Side::at(position, area))
            }
            _ => {}
        }
    }

    fn click(&mut self, target: Target, side: Option<Side>) {
        self.is_stale = true;
        match target {
            Target::Command(command) => self.run_words(&[command]),
            Target::Tab(index) => self.run_words(&["select-tab", &index.to_string()]),
            Target::Group(pane) => self.focus(pane),
            Target::Tile(pane) => {
                self.grip = side.map(|side| Grip::Border { pane, side, has_moved: false })
            }
        }
    }

    fn focus(&mut self, pane: PaneId) {
        if !self.attachment.is_read_only() {
            self.run_words(&["focus", "-t", &pane.to_string()]);
        }
    }

    fn drag(&mut self, pane: PaneId, side: Side, to: Position) {
        (self.grip, self.is_stale) = (Some(Grip::Border { pane, side, has_moved: true }), true);
        // Several moves may have come since the last frame.
        let tiles = self.attachment.view().map(|view| view.tiles).unwrap_or_default();
        let border =
            tiles.iter().find(|tile| tile.session.id() == pane).and_then(|tile| tile.border);
        let distance = border.map_or(0, |border| side.distance(to, rect(border)));
        let [edge, back, on] = side.words();
        if distance != 0 {
            let (way, cells) = (if distance < 0 { back } else { on }, distance.abs().to_string());
            self.run_words(&["resize", "-t", &pane.to_string(), "--edge", edge, way, &cells]);
        }
    }

    /// Gives the event to the program if it has asked for the mouse, and otherwise to the history.
    fn point_in(&mut self, pane: PaneId, mouse: Mouse) {
        let place = self
            .display
            .places()
            .find(|(session, area, _)| session.id() == pane && !area.is_empty());
        let Some((session, area)) = place.map(|(session, area, _)| (session.clone(), area)) else {
            return;
        };
        let is_wanted = session.terminal().modes().mouse != MouseTracking::Off;
        if is_wanted && !self.attachment.is_read_only() && !self.is_copying(pane) {
            self.pass_on(&session, area, mouse);
        } else if self.ui.mouse {
            self.scroll_or_select(&session, area, mouse);
        }
    }

    fn pass_on(&mut self, session: &Arc<Session>, area: Rect, mouse: Mouse) {
        let column = mouse.column.saturating_sub(area.x).min(area.width - 1);
        let row = mouse.row.saturating_sub(area.y).min(area.height - 1);
        self.display.expect_echo();
        _ = session.send(&Input::Mouse(Mouse::new(mouse.button, column, row, mouse.released)));
    }

    fn scroll_list(&mut self, gesture: Gesture) {
        if let Gesture::Wheel(step) = gesture {
            let key = Key::new(if step < 0 { KeyCode::Up } else { KeyCode::Down }, Modifiers::NONE);
            (0..NOTCH).for_each(|_| self.type_into_panel(&Input::Key(key)));
        }
    }
}
