//! The dimensions of a terminal.

/// The dimensions of a terminal, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// The width.
    pub columns: u16,
    /// The height.
    pub rows: u16,
}

impl Size {
    /// The largest terminal. It bounds the memory that one screen can take.
    pub const MAX: Size = Size { columns: 2000, rows: 1000 };

    /// A size with each dimension clamped between 1 and that of [`Size::MAX`].
    pub fn new(columns: u16, rows: u16) -> Size {
        Size { columns: columns.clamp(1, Self::MAX.columns), rows: rows.clamp(1, Self::MAX.rows) }
    }
}
