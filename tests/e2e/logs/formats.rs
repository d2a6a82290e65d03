use sessmux_harness::{Relay, Sshd};

use super::{body, cast, devices, files_in, played, wait_in_file};
use crate::user::{User, assert_has};

const PAGED: &str = r"printf '\033[1mfirst\033[m\n10%%\r99%%\n --More-- \b\b\b\b\b\b\b\b\b\b          \b\b\b\b\b\b\b\b\b\bbad \377\nsw1# '; exec cat";

#[test]
fn text_reads_as_the_screen_did_and_its_last_line_is_written_when_the_server_ends() {
    let user = devices("sw1", PAGED, "log = '~/logs/sw1.log'");
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "sw1#");
    user.run(&["kill-server"]);
    let log = user.home.read("logs/sw1.log");
    assert_eq!(body(&log), ["first", "99%", "bad \u{fffd}", "sw1#"]);
    assert_has(&log, &["the log of sw1 begins at", "the log of sw1 ends at"]);
}

#[test]
fn raw_is_the_bytes_and_settings_are_inherited_one_by_one() {
    let more = "[hosts.sw1]\nlog.format = 'raw'\n[defaults]\nlog = { file = '~/{name}', timestamps = true }";
    let user = devices("sw[1-2]", PAGED, more);
    user.run(&["connect", "-d", "sw1", "sw2"]);
    user.wait_in("sw1", "sw1#");
    let stamped = wait_in_file(&user, "sw2", "] first\n");
    let stamp = body(&stamped)[0].replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(stamp, "[0000-00-00 00:00:00.000] first");
    user.run(&["kill-server"]);
    let raw = std::fs::read(user.home.path().join("sw1")).unwrap();
    assert!(
        raw.starts_with(b"\x1b[1mfirst\x1b[m\r\n10%\r99%\r\n") && raw.ends_with(b"\xff\r\nsw1# ")
    );
}

#[test]
fn a_cast_has_resizes_and_whole_characters_and_no_input() {
    let script = r"stty -echo; printf 'a\344\270'; read -r line; printf '\255b'; exec cat";
    let user = devices("sw1", script, "log = '~/a.cast'");
    let terminal = user.terminal(&["connect", "sw1"]);
    wait_in_file(&user, "a.cast", "\"a\"");
    terminal.send("unseen\r");
    terminal.wait_for("a中");
    terminal.resize(100, 31);
    wait_in_file(&user, "a.cast", "100x30");
    user.run(&["kill-server"]);
    let recording = cast(&user, "a.cast");
    assert_eq!((recording.header.width, recording.header.height), (80, 23));
    assert!(recording.events.is_sorted_by_key(|event| event.time));
    assert_eq!(recording.events.iter().filter(|it| it.as_resize().is_some()).count(), 1);
    assert_eq!(played(&user, "a.cast"), "a中b");

    user.run(&["connect", "-d", "sw1"]);
    wait_in_file(&user, "a~2.cast", "\"a\"");
    assert_eq!(played(&user, "a.cast"), "a中b");
}

#[test]
fn a_flood_is_logged_whole() {
    let user = devices("sw1", "seq 200000; exec cat", "log = '~/a.log'");
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "200000");
    user.run(&["kill-server"]);
    assert!(body(&user.home.read("a.log")).into_iter().eq((1..=200_000).map(|n| n.to_string())));
}

#[test]
fn one_log_spans_reconnections() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    let relay = Relay::to(sshd.port());
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("web1", relay.port(), "reconnect = true\nlog = '~/logs/{name}-{time}.log'");
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for(Sshd::PROMPT);
    terminal.send("echo one$((1))\r");
    terminal.wait_for("one1");
    relay.cut();
    terminal.wait_until("a new prompt", |screen| {
        screen.split_once("Reconnecting").is_some_and(|it| it.1.contains(Sshd::PROMPT.trim_end()))
    });
    terminal.send("echo two$((2))\r");
    let [name] = &files_in(&user, "logs")[..] else { panic!("not one file") };
    assert_has(
        &wait_in_file(&user, &format!("logs/{name}"), "\ntwo2\n"),
        &["\none1\n", "Reconnecting"],
    );
}

#[test]
fn a_key_and_a_command_turn_it_on_and_off_and_the_pane_says_so() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("echo before$((0))\r");
    terminal.wait_for("before0\nlocal$");
    terminal.send("\x02T");
    terminal.wait_for(" LOG");
    terminal.send("echo during$((1))\r");
    terminal.wait_for("during1\nlocal$");
    let path = user.panes("log")[0].as_str().unwrap().to_owned();
    assert_has(&path, &[".local/state/sessmux/logs/sh-"]);
    assert_has(&user.run(&["log"]), &["Stopped", &path]);
    terminal.wait_until("the mark to go", |screen| !screen.contains(" LOG"));
    assert_eq!(body(&user.home.read(&path)), ["local$ echo during$((1))", "during1", "local$"]);

    user.run(&["split", "--right"]);
    assert_has(&user.run(&["log", "--tab", "both.cast"]), &["2 files"]);
    crate::user::wait_for_count(&terminal, " log ", 2);
    assert_has(&user.fail(1, &["log", "both.cast/x"]), &["cannot write the log", "both.cast/x"]);
    assert!(user.panes("log").iter().all(|log| log.as_str().unwrap().ends_with(".cast")));
}
