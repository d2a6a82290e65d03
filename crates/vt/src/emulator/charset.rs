//! The G0 to G3 character sets.

/// What `_` to `~` stand for in DEC Special Graphics.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', //
    '⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Charset {
    #[default]
    Ascii,
    British,
    LineDrawing,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Charsets {
    sets: [Charset; 4],
    active: u8,
    /// The set for the next character only.
    single: Option<u8>,
}

impl Charsets {
    /// Select Character Set: `intermediate` is one of `()*+`, for G0 to G3.
    pub(super) fn scs(&mut self, intermediate: u8, name: u8) {
        self.sets[usize::from(intermediate - b'(')] = match name {
            b'0' => Charset::LineDrawing,
            b'A' => Charset::British,
            _ => Charset::Ascii,
        };
    }

    /// Locking Shift: SI, SO, LS2 and LS3.
    pub(super) fn ls(&mut self, set: u8) {
        self.active = set;
    }

    /// Single Shift: SS2 and SS3.
    pub(super) fn ss(&mut self, set: u8) {
        self.single = Some(set);
    }

    #[inline]
    pub(super) fn is_ascii(&self) -> bool {
        self.sets[usize::from(self.active)] == Charset::Ascii && self.single.is_none()
    }

    pub(super) fn translate(&mut self, byte: u8) -> char {
        match (self.sets[usize::from(self.single.take().unwrap_or(self.active))], byte) {
            (Charset::LineDrawing, b'_'..=b'~') => LINE_DRAWING[usize::from(byte - b'_')],
            (Charset::British, b'#') => '£',
            _ => char::from(byte),
        }
    }
}
