//! The terminal emulator of sessmux.
//!
//! A [`Terminal`] turns a program's output into a screen, and its [`Modes`] turn keys, mouse events
//! and pastes into that program's input. Nothing here does I/O or reads a clock.

mod colors;
mod emulator;
mod input;
mod modes;
mod parser;
mod screen;
mod search;
mod size;
mod style;
mod terminal;
#[cfg(test)]
mod tests;
mod transcript;

pub use colors::{Colors, Swatch};
pub use emulator::{ReportedFolder, TextLine};
pub use input::{Key, KeyCode, Modifiers, Mouse, PASTE_END, PASTE_START, ParseKeyError};
pub use modes::{KeyEncoding, Modes, MouseTracking};
pub use screen::{Cell, Point, Snapshot, SnapshotRow};
pub use search::Search;
pub use size::Size;
pub use style::{Attributes, Color, Style, Underline};
pub use terminal::{Cursor, Terminal};
pub use transcript::Transcript;
