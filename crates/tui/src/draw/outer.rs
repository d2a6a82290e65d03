//! The modes of the outer terminal.

use std::io::Write;

use crossterm::cursor::{Hide, SetCursorStyle, Show};
use crossterm::terminal::{
    DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen, SetTitle,
};
use sessmux_vt::{KeyEncoding, Modes, MouseTracking};

use super::put;

/// What the focused pane needs of the outer terminal.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted {
    pub(crate) modes: Modes,
    pub(crate) cursor: Option<(u16, u16)>,
    pub(crate) cursor_shape: u8,
}

pub(crate) struct Outer {
    set: Wanted,
    title: String,
    knows_kitty_keys: bool,
}

impl Outer {
    /// Takes the terminal over; `restore` gives it back.
    pub(crate) fn enter(out: &mut Vec<u8>) -> Self {
        put(out, EnterAlternateScreen);
        // Without wrapping, neither the last cell nor a glyph that is too wide can scroll.
        put(out, DisableLineWrap);
        put(out, Hide);
        // Saves the title, and turns bracketed paste and focus events on.
        out.extend(b"\x1b[22;0t\x1b[?2004h\x1b[?1004h");
        crate::input::ask(out);
        Self { set: Wanted::default(), title: String::new(), knows_kitty_keys: false }
    }

    pub(crate) fn use_kitty_keys(&mut self, out: &mut Vec<u8>) {
        let keys = self.set.modes.keys;
        self.change_keys(keys, KeyEncoding::Legacy, out);
        self.knows_kitty_keys = true;
        self.change_keys(KeyEncoding::Legacy, keys, out);
    }

    /// Either protocol serves a pane that wants either. A terminal without both ignores this.
    fn change_keys(&self, from: KeyEncoding, to: KeyEncoding, out: &mut Vec<u8>) {
        let [was_on, is_on] = [from, to].map(|keys| keys != KeyEncoding::Legacy);
        out.extend(match (is_on, self.knows_kitty_keys) {
            _ if was_on == is_on => b"".as_slice(),
            // With alternate keys, which say what Shift and the layout make of a key.
            (true, true) => b"\x1b[>5u",
            (false, true) => b"\x1b[<u",
            (true, false) => b"\x1b[>4;2m",
            (false, false) => b"\x1b[>4m",
        });
    }

    pub(crate) fn set_title(&mut self, title: String, out: &mut Vec<u8>) {
        if title != self.title {
            put(out, SetTitle(title.replace(char::is_control, "")));
            self.title = title;
        }
    }

    pub(crate) fn set(&mut self, wanted: Wanted, out: &mut Vec<u8>) {
        let set = std::mem::replace(&mut self.set, wanted);
        if set.modes.application_keypad != wanted.modes.application_keypad {
            out.extend(if wanted.modes.application_keypad { b"\x1b=" } else { b"\x1b>" });
        }
        self.change_keys(set.modes.keys, wanted.modes.keys, out);
        if set.modes.mouse != wanted.modes.mouse {
            out.extend(MOUSE_OFF);
            out.extend(match wanted.modes.mouse {
                MouseTracking::Off => b"".as_slice(),
                MouseTracking::Drag => b"\x1b[?1002h\x1b[?1006h",
                MouseTracking::Motion => b"\x1b[?1003h\x1b[?1006h",
                _ => b"\x1b[?1000h\x1b[?1006h",
            });
        }
        if set.cursor_shape != wanted.cursor_shape {
            _ = write!(out, "\x1b[{} q", wanted.cursor_shape);
        }
        match (set.cursor, wanted.cursor) {
            (None, Some(_)) => put(out, Show),
            (Some(_), None) => put(out, Hide),
            _ => {}
        }
    }
}

const MOUSE_OFF: &[u8] = b"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l";

/// The bytes that undo whatever drawing may have set, even in the middle of a frame.
pub fn restore() -> Vec<u8> {
    let mut out = [
        b"\x1b[?2026l\x1b]8;;\x1b\\\x1b[<u\x1b[>4m\x1b[m".as_slice(),
        b"\x1b[?2004l\x1b[?1004l\x1b>\x1b[23;0t",
        MOUSE_OFF,
    ]
    .concat();
    put(&mut out, SetCursorStyle::DefaultUserShape);
    put(&mut out, Show);
    put(&mut out, EnableLineWrap);
    put(&mut out, LeaveAlternateScreen);
    out
}
