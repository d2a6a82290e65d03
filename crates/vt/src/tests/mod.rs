//! Tests by feature: bytes go in, and the screen is checked.

mod cursor;
mod edit;
mod extended_keys;
mod history;
mod input;
mod limits;
mod mark;
mod modes;
mod osc;
mod prompts;
mod reports;
mod resize;
mod snapshot;
mod style;
mod text;
mod transcript;

use crate::{Size, Terminal};

fn fed(columns: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size::new(columns, rows), 1000);
    terminal.feed(output.as_bytes());
    terminal
}

/// The rows of the screen, with `|` between them.
fn shown(terminal: &Terminal) -> String {
    terminal.screen_text().lines().collect::<Vec<_>>().join("|")
}

fn screen(columns: u16, rows: u16, output: &str) -> String {
    shown(&fed(columns, rows, output))
}

/// The cursor's column and row.
fn at(terminal: &Terminal) -> (u16, u16) {
    (terminal.cursor().column, terminal.cursor().row)
}
