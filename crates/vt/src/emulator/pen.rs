//! The style of new text, and SGR, which sets it.

use std::sync::Arc;

use super::Emulator;
use crate::screen::{Slot, StyleId, Tables};
use crate::{Attributes, Color, Style, Underline};

/// Once the links on the screens take this much, further text gets none.
const MAX_LINK_BYTES: usize = 512 << 10;
/// The tables are compacted when this much has been asked for in links.
const LINK_ALLOWANCE: usize = 128 << 10;

pub(super) struct Pen {
    link: Option<Arc<str>>,
    pub(super) style: Style,
    pub(super) id: StyleId,
    /// What erasing leaves: a space with only the pen's background.
    pub(super) blank: Slot,
}

impl Default for Pen {
    fn default() -> Pen {
        Pen { link: None, style: Style::default(), id: StyleId::DEFAULT, blank: Slot::BLANK }
    }
}

impl Pen {
    /// Brings the stored forms into line with `style`.
    pub(super) fn register(&mut self, tables: &mut Tables) {
        self.blank = blank_of(&self.style, tables);
        self.id = tables.add_linked_style(&self.style, self.link.as_ref());
    }
}

fn blank_of(style: &Style, tables: &mut Tables) -> Slot {
    let background = Style { background: style.background, ..Style::default() };
    Slot::narrow(' ', tables.add_style(&background))
}

impl Emulator {
    #[inline]
    pub(super) fn set_style(&mut self, style: Style) {
        self.make_room_in_tables();
        if style.background != self.pen.style.background {
            self.pen.blank = blank_of(&style, &mut self.tables);
        }
        self.pen.id = self.tables.add_linked_style(&style, self.pen.link.as_ref());
        self.pen.style = style;
    }

    /// SGR 0, which ends nearly every stretch of colour.
    #[inline]
    pub(crate) fn reset_style(&mut self) {
        match self.pen.link {
            None => self.pen = Pen::default(),
            Some(_) => self.set_style(Style::default()),
        }
    }

    pub(super) fn set_link(&mut self, link: Option<Arc<str>>) {
        self.new_link_bytes += link.as_ref().map_or(0, |link| link.len());
        if self.new_link_bytes > LINK_ALLOWANCE {
            self.compact_tables();
        }
        self.pen.link = link.filter(|_| self.tables.link_bytes() < MAX_LINK_BYTES);
        self.set_style(self.pen.style);
    }

    /// Select Graphic Rendition. Each parameter comes with its colon-separated parts.
    #[inline]
    pub(crate) fn sgr<'a>(&mut self, mut parameters: impl Iterator<Item = &'a [u16]>) {
        let mut style = self.pen.style;
        while let Some([code, parts @ ..]) = parameters.next() {
            let mut color = |old| extended_color(parts, &mut parameters).unwrap_or(old);
            match *code {
                0 => style = Style::default(),
                1 => style.attributes.insert(Attributes::BOLD),
                2 => style.attributes.insert(Attributes::DIM),
                3 => style.attributes.insert(Attributes::ITALIC),
                4 => {
                    let kind = parts.first().and_then(|&number| Underline::from_number(number));
                    style.underline = kind.unwrap_or(Underline::Single);
                }
                5 | 6 => style.attributes.insert(Attributes::BLINK),
                7 => style.attributes.insert(Attributes::REVERSE),
                8 => style.attributes.insert(Attributes::HIDDEN),
                9 => style.attributes.insert(Attributes::STRIKE),
                21 => style.underline = Underline::Double,
                22 => style.attributes.remove(Attributes::BOLD | Attributes::DIM),
                23 => style.attributes.remove(Attributes::ITALIC),
                24 => style.underline = Underline::None,
                25 => style.attributes.remove(Attributes::BLINK),
                27 => style.attributes.remove(Attributes::REVERSE),
                28 => style.attributes.remove(Attributes::HIDDEN),
                29 => style.attributes.remove(Attributes::STRIKE),
                30..=37 => style.foreground = Color::Indexed(*code as u8 - 30),
                38 => style.foreground = color(style.foreground),
                39 => style.foreground = Color::Default,
                40..=47 => style.background = Color::Indexed(*code as u8 - 40),
                48 => style.background = color(style.background),
                49 => style.background = Color::Default,
                58 => style.underline_color = color(style.underline_color),
                59 => style.underline_color = Color::Default,
                90..=97 => style.foreground = Color::Indexed(*code as u8 - 90 + 8),
                100..=107 => style.background = Color::Indexed(*code as u8 - 100 + 8),
                _ => {}
            }
        }
        self.set_style(style);
    }
}

/// The colour after 38, 48 or 58, from the parameter's own `parts` or else from those that follow.
#[inline]
fn extended_color<'a>(
    parts: &[u16],
    following: &mut impl Iterator<Item = &'a [u16]>,
) -> Option<Color> {
    let byte = |value: u16| u8::try_from(value).ok();
    let rgb = |red, green, blue| Some(Color::Rgb(byte(red)?, byte(green)?, byte(blue)?));
    let mut next = || following.next()?.first().copied();
    match *parts {
        [] => match next()? {
            5 => byte(next()?).map(Color::Indexed),
            2 => rgb(next()?, next()?, next()?),
            _ => None,
        },
        [5, index, ..] => byte(index).map(Color::Indexed),
        // The standard form has a colour space first, which many programs leave out.
        [2, red, green, blue] | [2, _, red, green, blue, ..] => rgb(red, green, blue),
        _ => None,
    }
}
