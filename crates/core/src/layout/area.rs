//! Rectangles of cells, and directions between them.

use serde::{Deserialize, Serialize};
use sessmux_vt::Size;

/// A rectangle on a client's screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Area {
    /// The first column, from 0.
    pub left: u16,
    /// The first row, from 0.
    pub top: u16,
    /// The width.
    pub columns: u16,
    /// The height.
    pub rows: u16,
}

/// Which way a split lines its parts up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Across,
    Down,
}

/// A side of a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub(crate) enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub(crate) fn axis(self) -> Axis {
        match self {
            Self::Left | Self::Right => Axis::Across,
            Self::Up | Self::Down => Axis::Down,
        }
    }

    pub(super) fn is_forward(self) -> bool {
        matches!(self, Self::Right | Self::Down)
    }
}

impl Axis {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Across => Self::Down,
            Self::Down => Self::Across,
        }
    }
}

impl Area {
    pub(crate) fn of(size: Size) -> Self {
        Self { left: 0, top: 0, columns: size.columns, rows: size.rows }
    }

    /// What a border leaves.
    pub(crate) fn inside(self) -> Self {
        Self {
            left: self.left + 1,
            top: self.top + 1,
            columns: self.columns.saturating_sub(2),
            rows: self.rows.saturating_sub(2),
        }
    }

    pub(super) fn start(self, axis: Axis) -> u16 {
        match axis {
            Axis::Across => self.left,
            Axis::Down => self.top,
        }
    }

    pub(crate) fn length(self, axis: Axis) -> u16 {
        match axis {
            Axis::Across => self.columns,
            Axis::Down => self.rows,
        }
    }

    pub(super) fn end(self, axis: Axis) -> u16 {
        self.start(axis) + self.length(axis)
    }

    pub(super) fn slice(self, axis: Axis, start: u16, length: u16) -> Self {
        match axis {
            Axis::Across => Self { left: start, columns: length, ..self },
            Axis::Down => Self { top: start, rows: length, ..self },
        }
    }

    /// How many cells of this area's edge on one side touch `other`.
    pub(super) fn contact(self, side: Direction, other: Self) -> u16 {
        let (along, edge) = (side.axis(), side.axis().other());
        let (first, second) = if side.is_forward() { (self, other) } else { (other, self) };
        if first.end(along) != second.start(along) {
            return 0;
        }
        self.end(edge).min(other.end(edge)).saturating_sub(self.start(edge).max(other.start(edge)))
    }
}
