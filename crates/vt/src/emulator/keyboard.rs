//! The requests for extended keys: xterm's `modifyOtherKeys` and the flags of kitty's protocol.

use super::Emulator;
use crate::KeyEncoding;

/// Pushing onto a full stack forgets the oldest entry.
const MAX_STACK: u32 = u16::BITS;

#[derive(Default)]
pub(super) struct Keyboard {
    other_keys: u16,
    /// For the primary and the alternate screen. Only the flag that disambiguates is supported, so
    /// an entry is a bit, and the lowest is in force.
    stacks: [u16; 2],
}

impl Emulator {
    /// Set Key Modifier Options. With no parameters it resets them all.
    pub(super) fn xtmodkeys(&mut self, resource: u16, level: u16, count: usize) {
        if resource == 4 || (resource, count) == (0, 1) {
            self.keyboard.other_keys = level.min(2);
            self.choose_key_encoding();
        }
    }

    /// Query Key Modifier Options.
    pub(super) fn xtqmodkeys(&mut self) {
        let level = self.keyboard.other_keys;
        self.reply(format_args!("\x1b[>4;{level}m"));
    }

    /// Pushes, pops, sets or reports kitty's flags, as `marker` says.
    pub(super) fn key_flags(&mut self, marker: u8, number: u16, mode: u16) {
        let stack = &mut self.keyboard.stacks[usize::from(self.modes.alternate_screen)];
        let (current, flag) = (*stack & 1, number & 1);
        match (marker, mode) {
            (b'>', _) => *stack = *stack << 1 | flag,
            (b'<', _) if u32::from(number) >= MAX_STACK => *stack = 0,
            (b'<', _) => *stack >>= number.max(1),
            (b'=', 0 | 1) => *stack = *stack & !1 | flag,
            (b'=', 2) => *stack |= flag,
            (b'=', 3) => *stack &= !flag,
            (b'?', _) if number == 0 => self.reply(format_args!("\x1b[?{current}u")),
            _ => {}
        }
        self.choose_key_encoding();
    }

    pub(super) fn forget_alternate_keys(&mut self) {
        self.keyboard.stacks[1] = 0;
    }

    pub(super) fn choose_key_encoding(&mut self) {
        let flags = self.keyboard.stacks[usize::from(self.modes.alternate_screen)];
        self.modes.keys = match self.keyboard.other_keys {
            _ if flags & 1 == 1 => KeyEncoding::Kitty,
            0 => KeyEncoding::Legacy,
            1 => KeyEncoding::OtherKeys,
            _ => KeyEncoding::AllOtherKeys,
        };
    }
}
