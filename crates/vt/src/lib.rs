//! The terminal emulator of sessmux.

mod size;

pub use size::Size;
