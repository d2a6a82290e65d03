//! `before` and `after` in panes.

use rustix::process::Signal;
use sessmux_harness::{Sshd, wait_until};

use super::{NOTED, add, trail, wait_for_end, wait_for_trail, with_hosts};
use crate::user::{User, assert_has, signal, wait_for_count};

fn with_cats(names: &str, more: &str) -> User {
    let user = User::new();
    add(&user, &format!("[hosts.\"{names}\"]\nprotocol = 'command'"));
    add(&user, &format!("command = 'echo ready; cat'\n{more}"));
    user
}

#[test]
fn panes_of_one_host_share_a_run_and_the_last_to_go_ends_it() {
    let (user, _sshd) = with_hosts("web1", NOTED);
    for name in ["first", "second"] {
        user.run(&["connect", "-d", "-s", name, "web1"]);
        user.wait_in(name, Sshd::PROMPT);
    }
    user.run(&["kill", "first"]);
    user.run(&["send", "-t", "second", "--enter", "echo still $((1+1))"]);
    user.wait_in("second", "still 2");
    assert_eq!(trail(&user), ["up web1"]);
    user.run(&["kill", "second"]);
    wait_for_trail(&user, &["up web1", "down web1"]);
}

#[test]
fn after_runs_when_the_server_is_ended_either_way() {
    let (user, _sshd) = with_hosts("web1", "after = 'sleep 0.3; echo down >>trail'");
    user.run(&["connect", "-d", "web1"]);
    user.wait_in("web1", Sshd::PROMPT);
    user.run(&["kill-server"]);
    assert_eq!(trail(&user), ["down"]);

    user.run(&["connect", "-d", "web1"]);
    user.wait_in("web1", Sshd::PROMPT);
    signal(user.server_pid(), Signal::TERM);
    wait_for_trail(&user, &["down", "down"]);
}

#[test]
fn a_new_before_waits_for_the_last_after() {
    let slow = "echo going >>trail; sleep 0.5; echo down >>trail";
    let user = with_cats("lab", &format!("before = 'echo up >>trail'\nafter = '{slow}'"));
    let terminal = user.terminal(&["connect", "-s", "lab", "lab"]);
    terminal.wait_for("ready");
    user.run(&["reconnect", "--force", "-t", "lab"]);
    wait_for_count(&terminal, "ready", 2);
    // That was the server's last pane.
    user.run(&["kill", "lab"]);
    // Any sooner, the new pane could share the `before` that is still in force.
    wait_until("after to start", || trail(&user).len() > 4);
    user.run(&["connect", "-d", "lab"]);
    wait_for_trail(&user, &["up", "going", "down", "up", "going", "down", "up"]);
}

#[test]
fn a_reconnection_runs_both_hooks_though_the_old_program_lingers() {
    let user = User::new();
    let lingering = "trap \"\" HUP; echo ready; cat; sleep 1";
    add(&user, &format!("[hosts.lab]\nprotocol = 'command'\ncommand = '{lingering}'\n{NOTED}"));
    let terminal = user.terminal(&["connect", "lab"]);
    terminal.wait_for("ready");
    user.run(&["reconnect", "--force", "-t", "lab"]);
    wait_for_count(&terminal, "ready", 2);
    assert_eq!(trail(&user), ["up lab", "down lab", "up lab"]);
}

#[test]
fn a_failing_before_shows_its_output_and_a_failing_after_is_told() {
    let before = "before = 'test -e ok || { printf \"%s line\\n\" first last; exit 3; }'";
    let user = with_cats("lab", &format!("after = 'echo no $((1+1)); false'\n{before}"));
    let terminal = user.terminal_of(&[crate::user::PROGRAM, "connect", "lab"], 160, 24);
    let screen = terminal.wait_for("status 3): last line");
    assert_has(&screen, &["first line", "lab: the before command"]);
    assert!(!screen.contains("ready"), "{screen}");
    user.home.write("ok", "");
    terminal.send("\x02r");
    terminal.wait_for("ready");
    terminal.send("\x04");
    terminal.wait_for("status 1): no 2");
}

#[test]
fn output_shows_while_before_runs_and_ctrl_c_ends_it() {
    let before = "before = 'echo $$ >pid; echo code $((6*7)); printf PIN$((1+1)):; exec sleep 30'";
    let user = with_cats("lab", &format!("{before}\nafter = 'echo down >>trail'"));
    let terminal = user.terminal(&["connect", "lab"]);
    terminal.wait_for("code 42");
    terminal.wait_for("PIN2:");
    terminal.send("\x03");
    terminal.wait_for("lab: cancelled");
    wait_for_trail(&user, &["down"]);
    wait_for_end(&user, "pid");
}

#[test]
fn a_cluster_confirms_with_one_answer_and_no_skips_only_that_command() {
    let user = with_cats(
        "n[1-2]",
        "before = [{ run = 'touch no', confirm = true }, 'echo up >>trail']\n\
         after = { run = 'touch {name}', confirm = true }",
    );
    let terminal = user.terminal_of(&[crate::user::PROGRAM, "cluster", "n*"], 160, 24);
    wait_for_count(&terminal, "Run `touch no` before", 2);
    terminal.send("\r");
    wait_for_count(&terminal, "Run `touch no` before", 4);
    terminal.send("no\r");
    wait_for_count(&terminal, "` after n", 2);
    terminal.send("yes\r");
    wait_for_count(&terminal, "ready", 2);
    let exists = |names: [&str; 3]| names.map(|name| user.home.path().join(name).exists());
    assert_eq!(exists(["no", "n1", "n2"]), [false; 3]);
    user.run(&["kill-server"]);
    assert_eq!(exists(["no", "n1", "n2"]), [false, true, true]);
    assert_eq!(trail(&user), ["up", "up"]);
}

#[test]
fn status_75_of_before_keeps_a_reconnection_trying() {
    let user = User::new();
    add(&user, "[hosts.far]\nprotocol = 'command'\nreconnect = true");
    add(&user, "before = 'echo try >>trail; test $(wc -l <trail) != 2 || exit 75'");
    add(&user, "command = 'test $(wc -l <trail) != 1 || exit 255; echo back; cat'");
    user.run(&["connect", "-d", "far"]);
    user.wait_in("far", "\nback");
    assert_eq!(trail(&user).len(), 3);
}
