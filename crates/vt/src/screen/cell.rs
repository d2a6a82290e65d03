//! A cell as it is shown and as it is stored.

use std::sync::{Arc, LazyLock};

use unicode_width::UnicodeWidthChar;

use super::StyleId;
use crate::Style;

/// One column of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell<'a> {
    /// Never a control character. A space in a blank cell and in the second half of a wide one.
    pub character: char,
    /// The zero-width characters that follow it.
    pub marks: &'a str,
    /// 1, 2, or 0 for the second half of a wide character.
    pub width: u8,
    /// How it is drawn.
    pub style: Style,
    /// The address that it links to, in printable ASCII.
    pub link: Option<&'a Arc<str>>,
}

/// The columns that `character` takes, or `None` for a control character.
#[inline]
pub(crate) fn width(character: char) -> Option<usize> {
    // One Khmer sign is listed as three columns wide, but `wcwidth` gives it one.
    character.width().map(|width| if width > 2 { 1 } else { width })
}

/// The [`width`] of each code point below U+10000, with 0 for controls. Mixed scripts defeat the
/// prediction of that function's branches; see the `wide` benchmark.
pub(crate) static WIDTHS: LazyLock<Box<[u8]>> = LazyLock::new(|| {
    (0..0x10000).map(|code| char::from_u32(code).and_then(width).unwrap_or(0) as u8).collect()
});

/// A stored cell: a character or the index of a cluster, three flags, and a style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u64);

const PAYLOAD: u64 = (1 << 29) - 1;
const CLUSTER: u64 = 1 << 29;
const WIDE: u64 = 1 << 30;
const SPACER: u64 = 1 << 31;
const CONTENT: u64 = u32::MAX as u64;

impl Slot {
    pub(crate) const BLANK: Slot = Slot(b' ' as u64);

    #[inline]
    pub(crate) fn narrow(character: char, style: StyleId) -> Slot {
        Slot(u64::from(character) | u64::from(style.0) << 32)
    }

    #[inline]
    pub(crate) fn wide(character: char, style: StyleId) -> Slot {
        Slot(Slot::narrow(character, style).0 | WIDE)
    }

    /// The second half of this wide character.
    #[inline]
    pub(crate) fn spacer(self) -> Slot {
        Slot(self.blanked().0 | SPACER)
    }

    /// A space in the same style.
    #[inline]
    pub(crate) fn blanked(self) -> Slot {
        Slot::narrow(' ', self.style())
    }

    pub(crate) fn with_style(self, style: StyleId) -> Slot {
        Slot(self.0 & CONTENT | u64::from(style.0) << 32)
    }

    pub(crate) fn with_cluster(self, index: usize) -> Slot {
        Slot(self.0 & !PAYLOAD | CLUSTER | index as u64 & PAYLOAD)
    }

    #[inline]
    pub(crate) fn style(self) -> StyleId {
        StyleId((self.0 >> 32) as u32)
    }

    /// The character, for a slot that is not a cluster.
    #[inline]
    pub(crate) fn character(self) -> char {
        char::from_u32((self.0 & PAYLOAD) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    #[inline]
    pub(crate) fn cluster(self) -> Option<usize> {
        (self.0 & CLUSTER != 0).then_some((self.0 & PAYLOAD) as usize)
    }

    #[inline]
    pub(crate) fn is_wide(self) -> bool {
        self.0 & WIDE != 0
    }

    #[inline]
    pub(crate) fn is_spacer(self) -> bool {
        self.0 & SPACER != 0
    }

    /// Whether this is a bare space, in whatever style.
    pub(crate) fn is_space(self) -> bool {
        self.0 & CONTENT == Slot::BLANK.0
    }

    /// The bits of all `slots` together, so that one test answers a question about a whole row.
    #[inline]
    pub(crate) fn union(slots: &[Slot]) -> Slot {
        Slot(slots.iter().fold(0, |bits, slot| bits | slot.0))
    }

    #[inline]
    pub(crate) fn is_ascii(self) -> bool {
        self.0 & CONTENT < 0x80
    }

    /// The code point, if it is below U+10000 and has no marks.
    #[inline]
    pub(crate) fn basic_code(self) -> Option<u16> {
        u16::try_from(self.0 & (PAYLOAD | CLUSTER)).ok()
    }

    /// The character, for a slot that is ASCII.
    #[inline]
    pub(crate) fn byte(self) -> u8 {
        self.0 as u8
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stored_cell_takes_eight_bytes() {
        assert_eq!(size_of::<super::Slot>(), 8);
    }
}
