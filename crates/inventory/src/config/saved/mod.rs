//! Saved workspaces: what their files say, before any host is resolved.

mod hosts;
mod read;
mod secrets;
mod shelf;
#[cfg(test)]
mod tests;
mod write;

use std::fmt::Display;
use std::path::PathBuf;

pub use self::hosts::Found;
pub(super) use self::secrets::Fingerprints;
pub use self::shelf::Shelf;
use crate::{Error, Origin};

/// The version of the format. Files of this version must open in every later sessmux.
const VERSION: i64 = 1;

/// A workspace as a file describes it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Without one, it goes by its file.
    pub name: Option<String>,
    /// The config that its hosts come from, if not the caller's.
    pub config: Option<PathBuf>,
    /// Never empty.
    pub tabs: Vec<TabPlan>,
}

/// A tab of a [`Plan`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TabPlan {
    /// Without one, it goes by its focused pane.
    pub name: Option<String>,
    /// Whether it is a cluster.
    pub cluster: bool,
    /// Unless this is set, a cluster broadcasts and other tabs do not.
    pub broadcast: Option<bool>,
    /// Whether its focused pane shows alone.
    pub zoom: bool,
    /// Whether it is folded, if the user has said.
    pub fold: Option<bool>,
    /// Whether its broadcast is guarded, if the user has said.
    pub guard: Option<bool>,
    /// What its fold ignores.
    pub masks: Vec<String>,
    /// What fills it. If that has the focus, the tab is the current one.
    pub root: Slot,
}

/// A pane, the panes of some hosts, or a split. The default is a shell.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Slot {
    /// Its share of the split that it is in, in percent.
    pub size: Option<f64>,
    /// Whether it has the focus of its tab.
    pub focus: bool,
    /// Whether it is left out of its tab's broadcast.
    pub is_out: bool,
    /// Where its local panes start. Once read, it is absolute, and inherited.
    pub folder: Option<PathBuf>,
    /// The config that its hosts come from, if not the plan's. Once read, it is inherited.
    pub config: Option<PathBuf>,
    /// One host, as [`Host::saved_name`](crate::Host::saved_name) gives it.
    pub host: Option<String>,
    /// A built-in practice host.
    pub practice: Option<String>,
    /// What runs in place of a shell.
    pub command: Option<Run>,
    /// How its panes or hosts are laid out.
    pub layout: Option<Arrangement>,
    /// What it is split into.
    pub panes: Vec<Slot>,
    /// A comment to write above it.
    pub remark: Option<String>,
    hosts: Vec<String>,
    exclude: Vec<String>,
    has_own_folder: bool,
    origin: Option<Origin>,
}

/// A command of a pane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Run {
    /// A program and its arguments.
    Words(Vec<String>),
    /// A line for a shell.
    Line(String),
}

/// How a split lays its parts out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrangement {
    /// A grid.
    Tiled,
    /// Side by side.
    Columns,
    /// One above the other.
    Rows,
    /// The first on the left, the rest beside it.
    MainLeft,
    /// The first on top, the rest below it.
    MainTop,
}

impl Plan {
    /// How deep splits may nest.
    pub const DEEPEST: usize = 30;
    /// How many panes a workspace may have.
    pub const MOST_PANES: usize = 10_000;
}

impl Slot {
    /// An error about it, led by its file and line.
    pub fn error(&self, message: impl Display) -> Error {
        self.origin.as_ref().unwrap_or(&Origin::Default).error(message)
    }

    /// Whether it stands for hosts of the inventory, or for addresses.
    pub fn has_hosts(&self) -> bool {
        self.host.is_some() || !self.hosts.is_empty()
    }

    /// Itself and all that it is split into, in the order written.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.panes.iter().flat_map(Self::all)).collect()
    }
}

/// Where it was written makes no difference.
impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        macro_rules! same {
            ($($field:ident)*) => { $(self.$field == other.$field)&&* };
        }
        same!(size focus is_out folder config host practice command layout panes hosts exclude)
    }
}

impl Run {
    /// As a line for a POSIX shell.
    pub fn line(&self) -> String {
        match self {
            Self::Line(line) => line.clone(),
            Self::Words(words) => shlex::try_join(words.iter().map(String::as_str))
                .unwrap_or_else(|_| words.join(" ")),
        }
    }
}

impl Arrangement {
    const ALL: [Self; 5] = [Self::Tiled, Self::Columns, Self::Rows, Self::MainLeft, Self::MainTop];

    fn name(self) -> &'static str {
        match self {
            Self::Tiled => "tiled",
            Self::Columns => "columns",
            Self::Rows => "rows",
            Self::MainLeft => "main-left",
            Self::MainTop => "main-top",
        }
    }
}
