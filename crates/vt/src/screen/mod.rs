//! Storage for the screen and the history. Nothing here knows about escape sequences.

mod block;
mod cell;
mod grid;
mod history;
mod packed;
mod reflow;
mod row;
mod snapshot;
mod style_id;
mod tables;

pub use cell::Cell;
pub(crate) use cell::{Slot, WIDTHS, width};
pub(crate) use grid::{Grid, Position};
pub(crate) use history::History;
pub(crate) use reflow::reflow;
pub(crate) use row::Row;
pub use snapshot::{Point, Snapshot, SnapshotRow};
pub(crate) use style_id::StyleId;
pub(crate) use tables::Tables;
