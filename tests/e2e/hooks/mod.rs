//! Local programs for a host: `command`, viewers, `before` and `after`.

mod command;
mod headless;
mod panes;
mod viewers;

use std::os::unix::fs::PermissionsExt;

use sessmux_harness::{Sshd, wait_until};

use crate::user::User;

/// Hooks that note their runs in the file `trail`.
const NOTED: &str = "before = 'echo up {name} >>trail'\nafter = 'echo down {name} >>trail'\n";

/// A user with SSH hosts of these names, and more lines for their table. Both sides have one `trail`.
fn with_hosts(names: &str, more: &str) -> (User, Sshd) {
    let user = User::new();
    let sshd = user.serve(names, Sshd::builder().authorize(&user.key()));
    add(&user, more);
    let trail = sshd.home().write("trail", "");
    std::fs::set_permissions(&trail, PermissionsExt::from_mode(0o666)).unwrap();
    std::os::unix::fs::symlink(trail, user.home.path().join("trail")).unwrap();
    (user, sshd)
}

fn add(user: &User, lines: &str) {
    user.append(".config/sessmux/config.toml", &format!("{lines}\n"));
}

fn trail(user: &User) -> Vec<String> {
    user.home.read("trail").lines().map(Into::into).collect()
}

#[track_caller]
fn wait_for_trail(user: &User, expected: &[&str]) {
    wait_until(&format!("the trail {expected:?}"), || trail(user) == expected);
}

/// Waits until the process whose id is in this file has ended.
fn wait_for_end(user: &User, file: &str) {
    let stat = format!("/proc/{}/stat", user.home.read(file).trim().parse::<u32>().unwrap());
    wait_until("the process to end", || {
        std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    });
}
