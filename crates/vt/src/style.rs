//! Colours and attributes of text.

use std::ops::BitOr;

/// How a cell is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// The colour of the text.
    pub foreground: Color,
    /// The colour behind the text.
    pub background: Color,
    /// The colour of the underline. The default is that of the text.
    pub underline_color: Color,
    /// The kind of underline.
    pub underline: Underline,
    /// Bold, italic and the like.
    pub attributes: Attributes,
}

/// A colour as the program named it. The outer terminal's palette decides how it looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Color {
    /// The terminal's own colour.
    #[default]
    Default,
    /// An entry of the 256-colour palette, whose first 16 are the ANSI colours.
    Indexed(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

/// A kind of underline. Each has the number that `SGR 4:n` gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Underline {
    /// No underline.
    #[default]
    None,
    /// One straight line.
    Single,
    /// Two straight lines.
    Double,
    /// A wavy line.
    Curly,
    /// A line of dots.
    Dotted,
    /// A line of dashes.
    Dashed,
}

impl Underline {
    pub(crate) fn from_number(number: u16) -> Option<Underline> {
        use Underline::{Curly, Dashed, Dotted, Double, Single};
        [Underline::None, Single, Double, Curly, Dotted, Dashed].get(usize::from(number)).copied()
    }
}

/// A set of text attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub(crate) u8);

impl Attributes {
    /// The empty set.
    pub const NONE: Attributes = Attributes(0);
    /// `SGR 1`.
    pub const BOLD: Attributes = Attributes(1);
    /// `SGR 2`.
    pub const DIM: Attributes = Attributes(1 << 1);
    /// `SGR 3`.
    pub const ITALIC: Attributes = Attributes(1 << 2);
    /// `SGR 5` or `SGR 6`.
    pub const BLINK: Attributes = Attributes(1 << 3);
    /// `SGR 7`.
    pub const REVERSE: Attributes = Attributes(1 << 4);
    /// `SGR 8`.
    pub const HIDDEN: Attributes = Attributes(1 << 5);
    /// `SGR 9`.
    pub const STRIKE: Attributes = Attributes(1 << 6);

    /// Whether every attribute of `other` is in this set.
    pub fn contains(self, other: Attributes) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn insert(&mut self, other: Attributes) {
        self.0 |= other.0;
    }

    pub(crate) fn remove(&mut self, other: Attributes) {
        self.0 &= !other.0;
    }
}

impl BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        Attributes(self.0 | other.0)
    }
}
