//! One attached terminal of sessmux: its input, key bindings and screen.

mod bindings;
mod chrome;
mod client;
mod compose;
mod copy;
mod display;
mod draw;
mod field;
mod input;
mod keys;
mod line;
mod manager;
mod members;
mod menu;
mod mode;
mod mouse;
mod outer;
mod panel;
mod popup;
pub mod replay;
mod title;
mod tty;

pub use bindings::check_bindings;
pub use client::{Exit, attach};
pub use draw::restore;
