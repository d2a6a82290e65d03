//! `before` and `after` in the commands that need no server.

use std::process::Stdio;

use rustix::process::Signal;
use sessmux_harness::wait_until;

use super::{NOTED, add, trail, wait_for_end, wait_for_trail, with_hosts};
use crate::user::{User, assert_has, signal};

/// Slow enough that a process which did not wait for it would be gone first.
const SLOW_AFTER: &str = "after = 'sleep 0.3; echo down >>trail'";

fn local(names: &str, more: &str) -> User {
    let user = User::new();
    add(&user, &format!("[hosts.\"{names}\"]\nprotocol = 'local'\n{more}"));
    user
}

#[test]
fn every_command_runs_the_hooks_around_its_work_and_waits_for_after() {
    let (user, _sshd) = with_hosts("web1", &format!("before = 'echo up >>trail'\n{SLOW_AFTER}"));
    user.home.write("work.lua", "session:sendline('echo work >>trail; exit') session:wait()");
    for (arguments, expected) in [
        (&["exec", "web1", "--", "echo work >>trail"][..], &["up", "work", "down"][..]),
        (&["run", "work.lua", "web1"], &["up", "work", "down"]),
        (&["trace", "web1"], &["up", "down"]),
        (&["cp", "web1:trail", "seen"], &["up", "down"]),
    ] {
        user.home.write("trail", "");
        user.run(arguments);
        assert_eq!(trail(&user), expected, "{arguments:?}");
    }
    assert_eq!(user.home.read("seen"), "up\n");
}

#[test]
fn after_waits_for_the_end_of_a_copy() {
    let (user, sshd) = with_hosts("web1", "after = 'wc -c <copy >trail'");
    sshd.home().write("big", vec![7; 8 << 20]);
    user.run(&["cp", "web1:big", "copy"]);
    assert_eq!(trail(&user), [(8 << 20).to_string()]);
}

#[test]
fn a_signal_ends_the_work_and_after_still_runs() {
    let (user, _sshd) = with_hosts("web1", SLOW_AFTER);
    let work = "echo up >>trail; sleep 20";
    user.home.write("spin.lua", "io.open('trail', 'a'):write('up\\n'):close() while true do end");
    for (arguments, sent) in [
        (&["exec", "web1", "--", work][..], Signal::INT),
        (&["exec", "web1", "--", work], Signal::TERM),
        (&["run", "spin.lua", "web1"], Signal::TERM),
    ] {
        user.home.write("trail", "");
        let mut child = user.command(arguments).stderr(Stdio::null()).spawn().unwrap();
        wait_for_trail(&user, &["up"]);
        signal(child.id(), sent);
        assert_eq!(child.wait().unwrap().code(), Some(128 + sent.as_raw()));
        assert_eq!(trail(&user), ["up", "down"], "{arguments:?}");
    }
    user.home.write("trail", "");
    let mut terminal = user.terminal(&["tunnel", "web1", "-L", "0:127.0.0.1:1"]);
    terminal.wait_for("listening");
    assert!(trail(&user).is_empty());
    terminal.send("\x03");
    assert_eq!(terminal.wait_exit(), 130);
    assert_eq!(trail(&user), ["down"]);
}

#[test]
fn a_failing_before_shows_its_output_and_nothing_is_dialled() {
    let failing = r#"'printf "\033[31m10%%\rno route\033[m\r\n"; echo try later >&2; exit 3'"#;
    let more = format!("before = [{failing}, 'echo second >>trail']\n{SLOW_AFTER}");
    let (user, sshd) = with_hosts("web1", &more);
    let error = user.fail(255, &["exec", "web1", "--", "true"]);
    assert_has(&error, &["web1: the before command", "status 3): no route | try later"]);
    let json = user.output(&["exec", "--json", "web1", "--", "true"]).stdout;
    assert_has(&String::from_utf8(json).unwrap(), &[r#""status":"failed""#, "try later"]);
    assert!(!sshd.log().contains("Accepted"), "{}", sshd.log());
    assert!(trail(&user).is_empty());
}

#[test]
fn after_undoes_half_a_before_and_a_failed_login() {
    let user = local("half", &format!("before = ['echo up >>trail', 'false']\n{SLOW_AFTER}"));
    user.fail(255, &["exec", "half", "--", "true"]);
    assert_eq!(trail(&user), ["up", "down"]);

    let (user, _sshd) = with_hosts("web1", NOTED);
    std::fs::remove_file(user.home.path().join(".ssh/id_ed25519")).unwrap();
    user.fail(255, &["exec", "web1", "--", "true"]);
    assert_eq!(trail(&user), ["up web1", "down web1"]);
}

#[test]
fn a_failing_after_warns_and_stops_nothing() {
    let user = local("here", "after = ['echo stuck; exit 4', { run = ['touch', '{name} done'] }]");
    let output = user.output(&["exec", "here", "--", "echo hi"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"hi\n"[..]));
    let warning = String::from_utf8(output.stderr).unwrap();
    assert_has(&warning, &["warning: here: the after command", "status 4): stuck"]);
    assert!(user.home.path().join("here done").exists());
}

/// Has `before` run out of time once it has printed `mark`. A loaded machine needs a longer limit.
fn timed_out(before: &str, mark: &str) -> (User, String) {
    let attempt = |limit| {
        let user =
            local("stuck", &format!("before = {{ run = \"{before}\", timeout = '{limit}' }}"));
        let error = user.fail(255, &["exec", "stuck", "--", "true"]);
        assert_has(&error, &[&format!("took over {limit}")]);
        error.contains(mark).then_some((user, error))
    };
    ["500ms", "2s", "8s"].into_iter().find_map(attempt).expect(mark)
}

#[test]
fn a_child_of_a_hook_gets_time_to_clean_up() {
    let child = "trap 'sleep 0.1; echo tidy $((1+1)); exit' TERM; while :; do sleep 0.1; done";
    timed_out(&format!("({child}); true"), "tidy 2");
}

#[test]
fn a_stuck_or_flooding_hook_is_ended_with_its_children_and_a_daemon_is_left() {
    let stuck = "trap '' TERM; sleep 30 & echo $! >pid; yes";
    let (user, error) = timed_out(stuck, "y | y");
    assert!(error.len() < 400, "{error}");
    wait_for_end(&user, "pid");

    let user = local("vpn", "before = 'sleep 30 & echo $! >pid'\nafter = 'kill $(cat pid)'");
    let output = user.output(&["exec", "vpn", "--", "kill -0 $(cat pid)"]);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    wait_for_end(&user, "pid");
}

#[test]
fn an_interrupted_before_is_ended_and_undone() {
    let more = format!("before = 'echo $$ >pid; echo up >>trail; exec sleep 30'\n{SLOW_AFTER}");
    let user = local("slow", &more);
    let mut terminal = user.terminal(&["exec", "slow", "--", "echo work >>trail"]);
    wait_for_trail(&user, &["up"]);
    terminal.send("\x03");
    assert_eq!(terminal.wait_exit(), 130);
    assert_eq!(trail(&user), ["up", "down"]);
    wait_for_end(&user, "pid");
}

#[test]
fn questions_need_a_terminal() {
    let user = local("here", "before = { run = 'echo {ask.Ticket} >>trail', confirm = true }");
    assert_has(&user.fail(255, &["exec", "here", "--", "true"]), &["no terminal", "{ask.Ticket}"]);
    let mut terminal = user.terminal(&["exec", "here", "--", "true"]);
    terminal.wait_for("Ticket for here:");
    terminal.send("a;b\r");
    terminal.wait_for("Run `echo 'a;b' >>trail` before here? (yes/no)");
    terminal.send("y\r");
    assert_eq!(terminal.wait_exit(), 0);
    assert_eq!(trail(&user), ["a;b"]);

    let user = local("here", "after = { run = 'true', confirm = true }");
    assert_has(&user.fail(255, &["exec", "here", "--", "touch ran"]), &["no terminal to confirm"]);
    assert!(!user.home.path().join("ran").exists());
}

#[test]
fn a_crowd_runs_32_hooks_at_once_and_all_in_the_end() {
    // Each notes how many have started and not ended, and ends once the gate is open.
    let hook = "echo + >>trail; while ! test -e open; do sleep 0.1; done; echo - >>trail";
    let user = local("n[1-80]", &format!("before = '{hook}'\nafter = 'echo {{name}} >>ended'"));
    let mut child = user.command(&["exec", "--fanout", "80", "n*", "--", "true"]).spawn().unwrap();
    wait_until("32 hooks", || trail(&user).len() >= 32);
    user.home.write("open", "");
    assert!(child.wait().unwrap().success());
    let running = trail(&user).into_iter().scan(0, |count, mark| {
        *count += if mark == "+" { 1 } else { -1 };
        Some(*count)
    });
    assert_eq!(running.max(), Some(32));
    assert_eq!(user.home.read("ended").lines().count(), 80);
}

#[test]
fn shared_hooks_run_once_for_a_whole_pass_even_if_they_fail() {
    let more = format!("shared_hooks = true\nbefore = 'echo up >>trail; test -e ok'\n{SLOW_AFTER}");
    let user = local("n[1-3]", &more);
    let arguments = ["exec", "--fanout", "1", "n*", "--", "echo work >>trail"];
    user.fail(1, &arguments);
    user.home.write("ok", "");
    user.run(&arguments);
    assert_eq!(trail(&user), ["up", "up", "work", "work", "work", "down"]);
}

#[test]
fn a_jump_host_runs_its_hooks_once_for_all_behind_it() {
    let (user, sshd) = with_hosts("gate", NOTED);
    user.add_hosts("web[1-3]", sshd.port(), "jump = 'gate'");
    user.run(&["exec", "--fanout", "1", "web*", "--", "echo work >>trail"]);
    assert_eq!(trail(&user), ["up gate", "work", "work", "work", "down gate"]);
}

#[test]
fn the_defaults_apply_outside_the_inventory_and_an_empty_list_turns_them_off() {
    let (user, sshd) = with_hosts("web1", "before = []\nafter = []");
    add(&user, &format!("[defaults]\n{NOTED}"));
    user.run(&["exec", "web1", "--", "true"]);
    let stranger = format!("{}@127.0.0.1:{}", sessmux_harness::Sshd::USER, sshd.port());
    user.run(&["exec", &stranger, "--", "true"]);
    assert_eq!(trail(&user), ["up 127.0.0.1", "down 127.0.0.1"]);
}
