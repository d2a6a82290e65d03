//! One attached terminal of sessmux: its input, key bindings and screen.

mod bindings;
mod chrome;
mod client;
mod compose;
mod copy;
mod display;
mod draw;
mod editor;
mod input;
mod inquiry;
mod keys;
mod line;
mod manager;
mod members;
mod menu;
mod mode;
mod mouse;
mod panel;
mod popup;
pub mod replay;
mod title;
mod tty;
mod typing;
mod viewport;

pub use bindings::check_bindings;
pub use client::{Exit, attach};
pub use draw::restore;
