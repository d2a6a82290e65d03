//! The keys of `[ui]` that say how a client looks.

use std::collections::BTreeMap;

use super::node::Node;
use crate::Error;

/// The colours of borders, menus and the status line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// Dark or light, by the terminal's background.
    #[default]
    Auto,
    /// For a dark background.
    Dark,
    /// For a light background.
    Light,
    /// The terminal's own sixteen colours.
    Terminal,
    /// No colours.
    Mono,
}

/// How many colours a terminal has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Depth {
    /// None.
    None,
    /// Those that have names.
    Sixteen,
    /// xterm's 256.
    Indexed,
    /// Any.
    True,
}

/// What a colour is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// The focus and keys.
    Accent,
    /// Where keys go to several panes.
    Broadcast,
    /// Messages and activity.
    Notice,
    /// The state of a live pane.
    Live,
    /// Borders without the focus, and remarks.
    Quiet,
    /// The status line's background.
    Status,
    /// The status line's text.
    StatusText,
    /// The background of the current tab, and of a chosen row.
    Selection,
}

/// A colour as the user has named it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shade {
    /// One of the terminal's 256.
    Indexed(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

const ROLES: &[(&str, Role)] = &[
    ("accent", Role::Accent),
    ("broadcast", Role::Broadcast),
    ("notice", Role::Notice),
    ("live", Role::Live),
    ("quiet", Role::Quiet),
    ("status", Role::Status),
    ("status_text", Role::StatusText),
    ("selection", Role::Selection),
];

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

fn choose<T: Copy>(node: Node, word: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| *name));
        node.error(format!("{word:?} is not one of {}", names.join(", ")))
    })
}

pub(super) fn theme(node: Node) -> Result<Theme, Error> {
    use Theme::{Auto, Dark, Light, Mono, Terminal};
    let themes =
        [("auto", Auto), ("dark", Dark), ("light", Light), ("terminal", Terminal), ("mono", Mono)];
    choose(node, node.string()?, &themes)
}

pub(super) fn depth(node: Node) -> Result<Option<Depth>, Error> {
    let depths = [
        ("auto", None),
        ("none", Some(Depth::None)),
        ("16", Some(Depth::Sixteen)),
        ("256", Some(Depth::Indexed)),
        ("truecolor", Some(Depth::True)),
    ];
    choose(node, &node.scalar()?, &depths)
}

pub(super) fn palette(palette: &mut BTreeMap<Role, Shade>, node: Node) -> Result<(), Error> {
    for entry in node.entries()? {
        palette.insert(choose(entry, entry.key, ROLES)?, color(entry)?);
    }
    Ok(())
}

pub(super) fn color(node: Node) -> Result<Shade, Error> {
    let text = node.scalar()?;
    let advice = "write \"#rrggbb\", a number up to 255, or a name such as \"bright-red\"";
    shade(&text.to_lowercase())
        .ok_or_else(|| node.error(format!("{text:?} is no colour; {advice}")))
}

fn shade(text: &str) -> Option<Shade> {
    if let Some(digits) = text.strip_prefix('#') {
        let is_hex = digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let [_, red, green, blue] =
            u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)?.to_be_bytes();
        return Some(Shade::Rgb(red, green, blue));
    }
    let (first, name) = text.strip_prefix("bright-").map_or((0, text), |name| (8, name));
    let named = (first..).zip(NAMES).find(|(_, own)| *own == name).map(|(index, _)| index);
    named.or_else(|| text.parse().ok()).map(Shade::Indexed)
}
