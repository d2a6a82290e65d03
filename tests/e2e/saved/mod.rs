//! Saved workspaces, and restoring those of a killed server.

mod files;
mod hosts;
mod restore;

use crate::user::User;

fn file(name: &str) -> String {
    format!(".config/sessmux/workspaces/{name}.toml")
}

/// Writes a saved workspace, whose text starts on line 2.
fn write(user: &User, name: &str, text: &str) {
    user.home.write(file(name), format!("version = 1\n{text}"));
}

/// A line for each pane: its tab, host and size, `*` for the focus and `B` for the broadcast.
fn outline(user: &User, workspace: &str) -> Vec<String> {
    let panes = user.json(&["panes", "--json"]);
    let line = |pane: &serde_json::Value| {
        let mark = |field: &str, mark| if pane[field] == true { mark } else { "" };
        let (host, focus) = (pane["host"].as_str().unwrap_or("-"), mark("focused", " *"));
        let (tab, columns, rows) = (&pane["tab"], &pane["columns"], &pane["rows"]);
        format!("{tab} {host} {columns}x{rows}{focus}{}", mark("broadcast", " B"))
    };
    panes.iter().filter(|pane| pane["workspace"] == workspace).map(line).collect()
}

/// Has the focused shell of a workspace go into a new folder.
fn enter(user: &User, target: &str, folder: &str) {
    let line = format!("mkdir '{folder}'; cd '{folder}'; echo there-$((1+1))");
    user.run(&["send", "-t", target, "--enter", &line]);
    user.wait_in(target, "there-2");
}
