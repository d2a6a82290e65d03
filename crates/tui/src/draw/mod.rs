//! Turning screens into bytes for the outer terminal.

mod canvas;
mod cluster;
mod depth;
mod glyph;
mod keywords;
mod outer;
mod palette;
mod pen;
mod writer;

pub(crate) use canvas::Canvas;
pub(crate) use keywords::{KeywordCache, Keywords};
pub use outer::restore;
pub(crate) use outer::{Outer, Wanted};
pub(crate) use palette::{Palette, ink_on, is_light, widget_color};

/// Appends a crossterm command.
fn put(out: &mut Vec<u8>, command: impl crossterm::Command) {
    crossterm::QueueableCommand::queue(out, command).expect("a Vec takes any bytes");
}
