//! Saved workspaces, and the layouts that a killed server leaves.
//!
//! A [`Sketch`] of a live workspace becomes a plan, which is what a file holds. A plan becomes a
//! [`Draft`] once every part of it is checked, and only a draft is opened.

mod build;
mod describe;
mod draft;
mod keeper;
mod sketch;
mod store;

pub(crate) use build::build;
pub use describe::Offer;
pub(crate) use draft::{Draft, Drafter, Strictness};
pub(crate) use keeper::{Changes, Keeper};
use sessmux_inventory::Arrangement;
pub(crate) use sketch::{Saving, Scribe, Sketch};
pub(crate) use store::Store;

use crate::layout::Preset;

const PRESETS: [(Preset, Arrangement); 5] = [
    (Preset::Tiled, Arrangement::Tiled),
    (Preset::Columns, Arrangement::Columns),
    (Preset::Rows, Arrangement::Rows),
    (Preset::MainLeft, Arrangement::MainLeft),
    (Preset::MainTop, Arrangement::MainTop),
];
