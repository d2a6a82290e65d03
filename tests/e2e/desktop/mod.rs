//! Wake-on-LAN, windows, the tray and replay.

mod panel;
mod replay;
mod tray;
mod wake;
mod windows;

use std::fs;
use std::process::Command;

use sessmux_harness::{Terminal, wait_until};

use crate::user::User;

/// A terminal that notes what it was given and exits, as one with a daemon does.
const RECORD: &str = r#"PATH=/usr/bin:/bin; cd "$HOME"; env > variables
printf '%s\n' "$@" > arguments.new; mv arguments.new arguments"#;

/// A user whose `xterm` is that. Nothing dials the display.
fn desktop(config: &str) -> User {
    let mut user = User::new();
    user.config(config);
    install(&user, "xterm", RECORD);
    user.set("TERMINAL", user.home.path().join("bin/xterm").to_str().unwrap());
    user.set("DISPLAY", ":none");
    user
}

pub(crate) fn install(user: &User, name: &str, script: &str) {
    let source = user.home.write("script", format!("#!/bin/sh\n{script}\n"));
    // By another process: a file that this one has written may be open in any test's fork.
    let mut install = Command::new("install");
    install.arg("-D").arg(source).arg(user.home.path().join("bin").join(name));
    assert!(install.status().unwrap().success());
}

/// Runs what the terminal was last given, as a daemon that was started in some pane would.
fn next_window(user: &User) -> Terminal {
    let (home, file) = (&user.home, user.home.path().join("arguments"));
    wait_until("a terminal to be started", || file.exists());
    let words = home.read("arguments");
    fs::remove_file(file).unwrap();
    let argv = Vec::from_iter(words.lines().skip_while(|word| *word != "-e").skip(1));
    let mut variables = home.env();
    let stale = [("SESSMUX_PANE", "%0"), ("SESSMUX_SOCKET", "stale.sock")];
    variables.extend(stale.map(|(name, value)| (name.into(), value.into())));
    variables.extend(user.env.iter().filter(|(name, _)| name.ends_with("SSH_CONFIG")).cloned());
    Terminal::spawn(&argv, &variables, home.path(), 80, 24)
}
