//! The connection manager, and `sessmux host`.

mod editing;
mod opening;

use sessmux_harness::Terminal;

use crate::user::User;

const CONFIG: &str = ".config/sessmux/config.toml";
/// They are local shells, so that opening one dials nothing.
const HOSTS: &str = r#"# My hosts
[defaults]
protocol = "local"

[hosts."web[1-3]"]
group = "prod/eu"
tags = ["front"]

[hosts.web10]
group = "prod/us"

[hosts.db]   # the old one
group = "prod"
"#;

fn user() -> User {
    let user = User::new();
    user.config(HOSTS);
    user
}

fn pick(user: &User) -> Terminal {
    let terminal = user.terminal(&["pick"]);
    terminal.wait_for("C-o add");
    terminal
}

/// Waits until the cursor is on a row with this text.
#[track_caller]
fn wait_on(terminal: &Terminal, text: &str) -> String {
    terminal.wait_until(&format!("the cursor on {text:?}"), |screen| {
        let mut rows = screen.lines().filter_map(|line| line.split('│').nth(1));
        rows.any(|row| row.contains('›') && row.contains(text))
    })
}

fn wait_closed(terminal: &Terminal) {
    terminal.wait_until("the manager to close", |screen| !screen.contains(" Hosts "));
}
