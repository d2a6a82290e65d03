//! Ways in which other multiplexers and SSH clients have failed their users.

mod broadcast_scope;
mod crowded_servers;
mod interrupted_import;
mod logins;
mod long_sessions;
mod resizing;
mod secrets;
mod ssh_config;
mod starved_input;

use sessmux_harness::{Sshd, wait_until};

use crate::user::User;

/// Shows `ready`, and then keeps every byte that it gets in `file`.
fn sink(file: &str) -> String {
    format!("stty raw -echo; printf 'rea%s ' dy; exec cat >> {file}")
}

/// The shell in `pane` runs a command now.
#[track_caller]
fn assert_answers(user: &User, pane: &str, word: &str) {
    user.run(&["send", "-t", pane, "--enter", &format!("echo {word}-$((1+1))")]);
    user.wait_in(pane, &format!("{word}-2"));
}

/// Both streams of a command that must exit with `status`.
#[track_caller]
fn printed(user: &User, status: i32, arguments: &[&str]) -> String {
    let output = user.output(arguments);
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{arguments:?}: {text}");
    text
}

/// Waits for `count` more keep-alives at a server that logs at `DEBUG1`.
#[track_caller]
fn wait_for_keepalives(sshd: &Sshd, count: usize) {
    let seen = || sshd.log().matches("rtype keepalive@openssh.com").count();
    let before = seen();
    wait_until("keep-alives", || seen() >= before + count);
}
