//! How the panes of a host look.

use std::sync::Arc;

use crate::inventory::Layers;
use crate::{Config, Host, Shade};

/// The colour and the highlights of one host.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// What marks its panes.
    pub tint: Option<Tint>,
    /// Where two match, the later wins.
    pub highlights: Arc<[Arc<Highlight>]>,
}

/// A colour, with a word for those who cannot tell it from another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tint {
    /// The colour.
    pub color: Shade,
    /// The host's group, if it is in one.
    pub label: Option<Arc<str>>,
}

/// How to draw the text that a pattern matches.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Highlight {
    /// The pattern.
    pub pattern: String,
    /// The colour of the text.
    pub color: Option<Shade>,
    /// The colour behind it.
    pub background: Option<Shade>,
    /// Make it bold.
    pub bold: bool,
    /// Underline it.
    pub underline: bool,
    /// Swap its two colours.
    pub reverse: bool,
    /// Even where the text has a colour of its own.
    pub over_color: bool,
    /// Even in a full-screen program.
    pub full_screen: bool,
}

impl Config {
    /// The look of a host. It holds nothing private, so a name outside the inventory has that of
    /// the defaults, and a host on another port keeps its own.
    pub fn look(&self, host: &Host) -> Look {
        let layers = self.layers(Some(host));
        // An empty list stops the inheritance.
        let lists = layers.each(|it| &it.highlight).take_while(|list| !list.value.is_empty());
        let nearest_first = Vec::from_iter(lists);
        let label = layers.group.map(|group| group.value.as_str().into());
        Look {
            tint: layers.color().map(|color| Tint { color, label }),
            highlights: nearest_first.iter().rev().flat_map(|list| list.value.clone()).collect(),
        }
    }
}

impl Layers<'_> {
    pub(crate) fn color(&self) -> Option<Shade> {
        self.nearest(|it| &it.color)?.value
    }
}
