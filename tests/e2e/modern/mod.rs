//! The protocols of modern programs, between a pane and the outer terminal.

mod drawing;
mod folders;
mod keys;
mod outer;

use sessmux_harness::{Terminal, wait_until};

use crate::user::User;

/// A program that prints `request` and `ready`, and then shows its input with `^[` for Escape.
fn shower(request: &str) -> String {
    format!("stty raw -echo; printf '{request}ready '; exec cat -v")
}

fn show(user: &User, request: &str) -> Terminal {
    let terminal = user.terminal(&["new", "--", "sh", "-c", &shower(request)]);
    terminal.wait_for("ready");
    terminal
}

fn written(terminal: &Terminal) -> String {
    String::from_utf8_lossy(&terminal.output()).into_owned()
}

#[track_caller]
fn wait_for_written(terminal: &Terminal, bytes: &str) {
    wait_until(&format!("{bytes:?} to be written"), || written(terminal).contains(bytes));
}
