//! Setting, resetting and looking up modes.

use super::Emulator;
use crate::MouseTracking;

/// The modes that only the emulator acts on.
pub(crate) struct Settings {
    pub(super) insert: bool,
    /// A line feed also returns the carriage.
    pub(super) newline: bool,
    pub(super) origin: bool,
    pub(super) autowrap: bool,
    /// The whole screen shows in reverse video.
    pub(crate) reverse: bool,
    pub(crate) cursor_visible: bool,
    pub(crate) cursor_shape: u8,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            insert: false,
            newline: false,
            origin: false,
            autowrap: true,
            reverse: false,
            cursor_visible: true,
            cursor_shape: 0,
        }
    }
}

impl Emulator {
    /// Set Mode and Reset Mode.
    pub(super) fn sm(&mut self, mode: u16, on: bool) {
        if let Some(flag) = self.ansi_flag(mode) {
            *flag = on;
        }
    }

    /// DEC Private Mode Set and Reset.
    pub(super) fn decset(&mut self, mode: u16, on: bool) {
        if let Some(flag) = self.private_flag(mode) {
            *flag = on;
        } else if let Some(tracking) = mouse_tracking(mode) {
            self.modes.mouse = if on { tracking } else { MouseTracking::Off };
        }
        match (mode, on) {
            (3, _) => self.deccolm(),
            (5, _) => self.grid.touch_all(self.grid.version),
            (6, _) => self.cup(0, 0),
            (2026, true) => self.updates += 1,
            (47 | 1047, true) => self.show_alternate(),
            (47, false) => self.show_primary(),
            (1047, false) => self.discard_alternate(),
            (1048, true) => self.decsc(),
            (1048, false) => self.decrc(),
            (1049, true) => {
                self.decsc();
                self.show_alternate();
                self.fill_screen(self.pen.blank);
            }
            (1049, false) => {
                self.discard_alternate();
                self.decrc();
            }
            _ => {}
        }
    }

    /// Set Cursor Style.
    pub(super) fn decscusr(&mut self, shape: u16) {
        if shape <= 6 {
            self.settings.cursor_shape = shape as u8;
        }
    }

    /// Whether a mode is set, or `None` for an unknown one.
    pub(super) fn mode(&mut self, mode: u16, private: bool) -> Option<bool> {
        match mode {
            _ if !private => self.ansi_flag(mode).copied(),
            47 | 1047 | 1049 => Some(self.modes.alternate_screen),
            _ => mouse_tracking(mode)
                .map(|tracking| tracking == self.modes.mouse)
                .or_else(|| self.private_flag(mode).copied()),
        }
    }

    /// Column Mode. A program cannot resize its pane, but it relies on the side effects.
    fn deccolm(&mut self) {
        self.region = 0..self.grid.height();
        self.ed(2);
        self.move_to(0, 0);
    }

    fn ansi_flag(&mut self, mode: u16) -> Option<&mut bool> {
        match mode {
            4 => Some(&mut self.settings.insert),
            20 => Some(&mut self.settings.newline),
            _ => None,
        }
    }

    fn private_flag(&mut self, mode: u16) -> Option<&mut bool> {
        match mode {
            1 => Some(&mut self.modes.application_cursor),
            5 => Some(&mut self.settings.reverse),
            6 => Some(&mut self.settings.origin),
            7 => Some(&mut self.settings.autowrap),
            25 => Some(&mut self.settings.cursor_visible),
            66 => Some(&mut self.modes.application_keypad),
            1004 => Some(&mut self.modes.focus_events),
            1006 => Some(&mut self.modes.sgr_mouse),
            2004 => Some(&mut self.modes.bracketed_paste),
            2026 => Some(&mut self.modes.synchronized),
            _ => None,
        }
    }
}

fn mouse_tracking(mode: u16) -> Option<MouseTracking> {
    match mode {
        9 => Some(MouseTracking::Press),
        1000 => Some(MouseTracking::Click),
        1002 => Some(MouseTracking::Drag),
        1003 => Some(MouseTracking::Motion),
        _ => None,
    }
}
