//! One cell of the outer terminal.

use std::sync::Arc;

use ratatui::style::{Color as WidgetColor, Modifier};
use sessmux_vt::{Attributes, Cell, Color, Style, Underline};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Glyph {
    pub(super) character: char,
    pub(super) rare: Option<Box<Rare>>,
    /// 0 in the second half of a wide character.
    pub(super) width: u8,
    pub(super) style: Style,
}

/// What few cells have, kept apart so that the others are quick to copy and compare.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rare {
    marks: Box<str>,
    link: Option<Arc<str>>,
}

impl Rare {
    fn new(marks: &str, link: Option<&Arc<str>>) -> Option<Box<Self>> {
        (!marks.is_empty() || link.is_some())
            .then(|| Box::new(Self { marks: marks.into(), link: link.cloned() }))
    }
}

impl Glyph {
    /// Differs from any glyph that could be wanted.
    pub(super) fn unknown() -> Self {
        Self { character: '\0', ..Self::blank(Style::default()) }
    }

    pub(super) fn marks(&self) -> &str {
        self.rare.as_ref().map_or("", |rare| &rare.marks)
    }

    pub(super) fn link(&self) -> Option<&Arc<str>> {
        self.rare.as_ref()?.link.as_ref()
    }

    pub(super) fn blank(style: Style) -> Self {
        Self { character: ' ', rare: None, width: 1, style }
    }

    pub(super) fn second_half(style: Style) -> Self {
        Self { width: 0, ..Self::blank(style) }
    }

    /// Whether every terminal gives it the width that we do.
    pub(super) fn has_sure_width(&self) -> bool {
        self.marks().is_empty()
            && matches!(
                self.character,
                ' '..='~'
                    | '\u{c0}'..='\u{2af}'
                    | '\u{410}'..='\u{44f}'
                    | '\u{2500}'..='\u{259f}'
                    | '\u{3041}'..='\u{3096}'
                    | '\u{30a1}'..='\u{30fa}'
                    | '\u{4e00}'..='\u{9fa5}'
                    | '\u{ac00}'..='\u{d7a3}'
            )
    }
}

impl From<Cell<'_>> for Glyph {
    fn from(cell: Cell<'_>) -> Self {
        let rare = Rare::new(cell.marks, cell.link);
        Self { character: cell.character, rare, width: cell.width, style: cell.style }
    }
}

impl From<&ratatui::buffer::Cell> for Glyph {
    fn from(cell: &ratatui::buffer::Cell) -> Self {
        let mut style = Style::default();
        (style.foreground, style.background) = (color(cell.fg), color(cell.bg));
        let attributes = [
            (Modifier::BOLD, Attributes::BOLD),
            (Modifier::DIM, Attributes::DIM),
            (Modifier::REVERSED, Attributes::REVERSE),
            (Modifier::CROSSED_OUT, Attributes::STRIKE),
        ];
        for (_, attribute) in
            attributes.into_iter().filter(|(modifier, _)| cell.modifier.contains(*modifier))
        {
            style.attributes = style.attributes | attribute;
        }
        if cell.modifier.contains(Modifier::UNDERLINED) {
            style.underline = Underline::Single;
        }
        let mut characters = cell.symbol().chars();
        let character = characters.next().unwrap_or(' ');
        let rare = Rare::new(characters.as_str(), None);
        Self { character, rare, width: cell.symbol().width().clamp(1, 2) as u8, style }
    }
}

/// No colour goes by its name.
fn color(color: WidgetColor) -> Color {
    match color {
        WidgetColor::Indexed(index) => Color::Indexed(index),
        WidgetColor::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        _ => Color::Default,
    }
}

#[test]
fn a_widget_keeps_its_underline_and_its_strike() {
    let mut cell = ratatui::buffer::Cell::new("a");
    cell.modifier = Modifier::UNDERLINED | Modifier::CROSSED_OUT;
    let style = Glyph::from(&cell).style;
    assert!(style.underline == Underline::Single && style.attributes == Attributes::STRIKE);
}
