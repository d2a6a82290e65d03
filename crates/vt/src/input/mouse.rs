//! Mouse events and their reports.

use crate::{Modes, MouseTracking};

const BUTTON: u16 = 3;
const NO_BUTTON: u16 = 3;
const MODIFIERS: u16 = 4 | 8 | 16;
const MOTION: u16 = 32;
/// The wheel, and buttons after the third.
const EXTRA: u16 = 64 | 128;

/// A press, release or move of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mouse {
    /// The first number of an SGR report: the button, with bits for modifiers and motion.
    pub button: u16,
    /// Counted from 0.
    pub column: u16,
    /// Counted from 0.
    pub row: u16,
    /// The button went up.
    pub released: bool,
}

impl Mouse {
    /// An event from its parts.
    pub fn new(button: u16, column: u16, row: u16, released: bool) -> Mouse {
        Mouse { button, column, row, released }
    }

    /// The lowest level of tracking that reports this event.
    fn level(self) -> MouseTracking {
        match (self.button & MOTION != 0, self.button & (BUTTON | EXTRA)) {
            (true, NO_BUTTON) => MouseTracking::Motion,
            (true, _) => MouseTracking::Drag,
            (false, ..NO_BUTTON) if !self.released => MouseTracking::Press,
            (false, _) => MouseTracking::Click,
        }
    }
}

impl Modes {
    /// Appends the report of `mouse`, if the program wants it and its encoding can reach that cell.
    pub fn encode_mouse(&self, mouse: Mouse, out: &mut Vec<u8>) {
        if self.mouse < mouse.level() {
            return;
        }
        let mut button = mouse.button;
        if self.mouse == MouseTracking::Press {
            button &= !MODIFIERS;
        }
        let (column, row) = (u32::from(mouse.column) + 1, u32::from(mouse.row) + 1);
        if self.sgr_mouse {
            let last = if mouse.released { 'm' } else { 'M' };
            return out.extend(format!("\x1b[<{button};{column};{row}{last}").bytes());
        }
        if mouse.released {
            button = button & MODIFIERS | NO_BUTTON;
        }
        let bytes = [u32::from(button), column, row].map(|value| u8::try_from(value + 32));
        if let [Ok(button), Ok(column), Ok(row)] = bytes {
            out.extend_from_slice(&[0x1b, b'[', b'M', button, column, row]);
        }
    }
}
