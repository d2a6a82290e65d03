//! A style in 32 bits.

use crate::{Attributes, Color, Style, Underline};

/// A style that uses only the palette is spelt out in the bits, so most output touches no table.
/// Any other is an index into [`Tables`](super::Tables).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StyleId(pub(super) u32);

const IN_TABLE: u32 = 1 << 31;
const INDEXED: u32 = 1 << 8;

impl StyleId {
    pub(crate) const DEFAULT: StyleId = StyleId(0);

    #[inline]
    pub(super) fn inline(style: &Style) -> Option<StyleId> {
        let bits = |color| match color {
            Color::Default => Some(0),
            Color::Indexed(index) => Some(INDEXED | u32::from(index)),
            Color::Rgb(..) => None,
        };
        let colors = bits(style.foreground)? | bits(style.background)? << 9;
        let rest = u32::from(style.attributes.0) << 18 | (style.underline as u32) << 26;
        (style.underline_color == Color::Default).then_some(StyleId(colors | rest))
    }

    pub(super) fn in_table(index: usize) -> StyleId {
        StyleId(IN_TABLE | index as u32)
    }

    #[inline]
    pub(super) fn table_index(self) -> Option<usize> {
        (self.0 & IN_TABLE != 0).then_some((self.0 & !IN_TABLE) as usize)
    }

    /// The style, for an id that is not in the table.
    #[inline]
    pub(super) fn inline_style(self) -> Style {
        let color = |bits: u32| match bits & INDEXED {
            0 => Color::Default,
            _ => Color::Indexed(bits as u8),
        };
        Style {
            foreground: color(self.0),
            background: color(self.0 >> 9),
            underline_color: Color::Default,
            underline: Underline::from_number((self.0 >> 26) as u16).unwrap_or_default(),
            attributes: Attributes((self.0 >> 18) as u8),
        }
    }
}
