//! Themes. Widgets are drawn in the dark one, whose colours stand for roles, and mapped here.

use std::collections::BTreeMap;

use ratatui::style::Color as WidgetColor;
use sessmux_inventory::{Depth, Role, Shade, Theme, Ui};
use sessmux_vt::{Attributes, Color, Style};

use super::depth;
use crate::chrome::theme;

#[derive(Clone, PartialEq)]
pub(crate) struct Palette {
    theme: Theme,
    pub(super) depth: Depth,
    own: BTreeMap<Role, Shade>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { theme: Theme::Dark, depth: Depth::True, own: BTreeMap::new() }
    }
}

impl Palette {
    /// `is_light` is what the terminal has said of its background, if it has.
    pub(crate) fn new<'a>(
        ui: &Ui,
        variable: impl Fn(&str) -> Option<&'a str>,
        is_light: Option<bool>,
    ) -> Self {
        let variable = |name| variable(name).unwrap_or_default();
        let depth =
            ui.colors.unwrap_or_else(|| depth::detect(variable("TERM"), variable("COLORTERM")));
        let is_light = is_light.unwrap_or_else(|| {
            matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15"))
        });
        let theme = match (ui.theme, depth) {
            (Theme::Mono, _) | (_, Depth::None) => Theme::Mono,
            (Theme::Auto, _) if !variable("NO_COLOR").is_empty() => Theme::Mono,
            (_, Depth::Sixteen) => Theme::Terminal,
            (Theme::Auto, _) if is_light => Theme::Light,
            (theme, _) => theme,
        };
        Self { theme, depth, own: ui.palette.clone() }
    }

    pub(crate) fn is_mono(&self) -> bool {
        self.theme == Theme::Mono
    }

    pub(super) fn apply(&self, mut style: Style) -> Style {
        let (ink, paper) = (role(style.foreground), role(style.background));
        if self.theme == Theme::Mono {
            let added = match (ink, paper) {
                (_, Some(paper)) if paper != Role::Status => Attributes::REVERSE,
                (Some(Role::Quiet), _) => Attributes::DIM,
                _ => Attributes::default(),
            };
            (style.foreground, style.background) = (Color::Default, Color::Default);
            style.attributes = style.attributes | added;
            return style;
        }
        style.foreground = match (ink, paper.and_then(|paper| self.own(paper))) {
            (None | Some(Role::StatusText), Some(paper))
                if !self.own.contains_key(&Role::StatusText) || ink.is_none() =>
            {
                readable_on(paper)
            }
            (Some(ink), _) => self.own(ink).or(self.ink(ink)).unwrap_or(style.foreground),
            _ => style.foreground,
        };
        let paper = paper.and_then(|paper| self.own(paper).or(self.paper(paper)));
        style.background = paper.unwrap_or(style.background);
        style
    }

    fn own(&self, role: Role) -> Option<Color> {
        self.own.get(&role).copied().map(color_of)
    }

    fn ink(&self, role: Role) -> Option<Color> {
        Some(Color::Indexed(match (self.theme, role) {
            (Theme::Light, Role::Accent) => 25,
            (Theme::Light, Role::Notice) => 130,
            (Theme::Light, Role::Live) => 28,
            (Theme::Light, Role::Quiet) => 242,
            (Theme::Light, Role::StatusText) => 236,
            (Theme::Terminal, Role::Quiet) => 8,
            (Theme::Terminal, Role::StatusText) => 7,
            _ => return self.paper(role),
        }))
    }

    fn paper(&self, role: Role) -> Option<Color> {
        Some(Color::Indexed(match (self.theme, role) {
            (Theme::Light, Role::Status) => 253,
            (Theme::Terminal, Role::Accent) => 6,
            (Theme::Terminal, Role::Broadcast) => 1,
            (Theme::Terminal, Role::Notice) => 3,
            (Theme::Terminal, Role::Live) => 2,
            (Theme::Terminal, Role::Status) => 0,
            (Theme::Terminal, Role::Selection) => 4,
            _ => return None,
        }))
    }
}

pub(super) fn color_of(shade: Shade) -> Color {
    match shade {
        Shade::Indexed(index) => Color::Indexed(index),
        Shade::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        _ => Color::Default,
    }
}

/// A colour of the user's for a widget, in a form that no theme takes for a role.
pub(crate) fn widget_color(shade: Shade) -> WidgetColor {
    match color_of(shade) {
        Color::Indexed(index) if theme::role(index).is_some() => {
            let [red, green, blue] = depth::levels(index);
            WidgetColor::Rgb(red, green, blue)
        }
        Color::Indexed(index) => WidgetColor::Indexed(index),
        Color::Rgb(red, green, blue) => WidgetColor::Rgb(red, green, blue),
        Color::Default => WidgetColor::Reset,
    }
}

/// Black or white.
pub(crate) fn ink_on(paper: Shade) -> WidgetColor {
    match readable_on(color_of(paper)) {
        Color::Indexed(index) => WidgetColor::Indexed(index),
        _ => WidgetColor::Reset,
    }
}

fn role(color: Color) -> Option<Role> {
    let Color::Indexed(index) = color else { return None };
    theme::role(index)
}

fn readable_on(paper: Color) -> Color {
    let levels = match paper {
        Color::Rgb(red, green, blue) => [red, green, blue],
        Color::Indexed(index @ 16..) => depth::levels(index),
        Color::Indexed(0 | 1 | 4 | 5 | 8 | 12) => [0; 3],
        _ => [255; 3],
    };
    Color::Indexed(if is_light(levels) { 16 } else { 231 })
}

pub(crate) fn is_light(levels: [u8; 3]) -> bool {
    let [red, green, blue] = levels.map(u32::from);
    30 * red + 59 * green + 11 * blue > 12_750
}
