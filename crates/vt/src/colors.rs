//! The colours of the outer terminal, for programs that ask.

use std::collections::HashMap;
use std::fmt;

/// The first 16 colours of xterm.
const ANSI: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, //
    0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

/// A colour that a terminal can be asked for. It displays as the start of that OSC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Swatch {
    /// An entry of the palette.
    Indexed(u8),
    /// That of plain text.
    Foreground,
    /// That behind plain text.
    Background,
    /// That of the cursor.
    Cursor,
}

impl fmt::Display for Swatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Indexed(index) => write!(formatter, "4;{index}"),
            Self::Foreground => formatter.write_str("10"),
            Self::Background => formatter.write_str("11"),
            Self::Cursor => formatter.write_str("12"),
        }
    }
}

/// What a terminal has said of its colours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Colors(HashMap<Swatch, [u8; 3]>);

impl Colors {
    /// Records red, green and blue.
    pub fn set(&mut self, swatch: Swatch, color: [u8; 3]) {
        self.0.insert(swatch, color);
    }

    /// Red, green and blue. What was not set is as in xterm, with light text on black.
    pub(crate) fn get(&self, swatch: Swatch) -> [u8; 3] {
        self.0.get(&swatch).copied().unwrap_or_else(|| match swatch {
            Swatch::Cursor => self.get(Swatch::Foreground),
            Swatch::Foreground if self.get(Swatch::Background)[1] >= 0x80 => [0; 3],
            Swatch::Foreground => [0xe5; 3],
            Swatch::Background => [0; 3],
            Swatch::Indexed(index @ ..16) => {
                let [_, color @ ..] = ANSI[usize::from(index)].to_be_bytes();
                color
            }
            Swatch::Indexed(index @ 16..232) => [36, 6, 1]
                .map(|place| (index - 16) / place % 6)
                .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
            Swatch::Indexed(index) => [8 + 10 * (index - 232); 3],
        })
    }
}
