//! `sessmux paste` and `resume-paste`.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::Signal;
use sessmux_harness::wait_until;

use super::device::Device;
use super::{CAREFUL, numbered, open, wait_for_activity};
use crate::user::{PROMPT, User, assert_has, signal};

#[test]
fn a_device_that_reads_960_bytes_a_second_loses_none_of_1500_lines() {
    let user = User::new();
    let paced = Device::slow(&user, "sw1", "line_delay = '7ms'");
    let flooded = Device::slow(&user, "sw2", "");
    open(&user, &["sw1", "sw2"]);
    user.home.write("lines", numbered(1500, "\n"));
    let output = user.output(&["paste", "-t", "sw1", "--broadcast", "lines"]);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "sw[1-2]: pasted 1500 lines\n");
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["pasting: line ", "/1500 (1 of 2 panes"],
    );
    paced.wait_for(&numbered(1500, "\r"));
    assert!(flooded.dropped() > 0);
}

#[test]
fn any_text_file_pastes_as_a_clean_one_and_the_rest_is_refused() {
    let user = User::new();
    let device = Device::new(&user, "sw1", CAREFUL);
    open(&user, &["sw1"]);
    let utf16 = Vec::from_iter("\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes));
    for text in
        ["é\n\nb\n".as_bytes(), "\u{feff}é\r\n\r\nb".as_bytes(), "é\r\rb\r".as_bytes(), &utf16]
    {
        let mut command = user.command(&["paste", "-t", "sw1", "-"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(text).unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"sw1: pasted 3 lines\n");
    }
    user.home.write("latin", b"a\r\xe9\r");
    user.home.write("wide", b"a\0\r\0\n\0");
    user.home.write("two", "one\nexit\n");
    for (arguments, fault) in [
        (&["latin"][..], "not UTF-8 in line 2"),
        (&["wide"], "NUL in line 1"),
        (&["--prompt-timeout", "0", "two"], "--no-wait-for-prompt"),
        (&["absent"], "cannot read absent"),
        (&["-"], "standard input is empty"),
        (&["--from", "3", "two"], "past the last line, which is 2"),
        (&["--line-delay", "50", "two"], "for milliseconds"),
        (&["--stop-on", "(", "two"], "unclosed group"),
    ] {
        assert_has(&user.fail(2, &[&["paste", "-t", "sw1"], arguments].concat()), &[fault]);
    }
    user.run(&["send", "-t", "sw1", "no "]);
    assert_has(&user.fail(1, &["paste", "-t", "sw1", "two"]), &["half typed on sw1"]);
    user.run(&["send", "-t", "sw1", "--key", "C-c"]);
    assert_eq!(user.run(&["paste", "-t", "sw1", "--from", "2", "two"]), "sw1: pasted line 2\n");
    device.wait_for(&("é\r\rb\r".repeat(4) + "no \x03exit\r"));
}

#[test]
fn an_error_stops_it_at_that_very_line_with_or_without_waiting_for_prompts() {
    for settings in [CAREFUL, "stop_on = '% Invalid'", "stop_on = '% Invalid'\nchar_delay = '1ms'"]
    {
        let user = User::new();
        let device = Device::new(&user, "sw1", settings);
        open(&user, &["sw1"]);
        user.home.write("lines", "name % Invalid\nbad\nc\nbad\n");
        let error = user.fail(1, &["paste", "-t", "sw1", "lines"]);
        assert_has(&error, &["sw1: line 2 failed: % Invalid input", "goes on with line 3"]);
        assert_eq!(device.heard(), "name % Invalid\rbad\r");
        assert_has(&user.fail(1, &["resume-paste", "-t", "sw1"]), &["line 4 failed", "the last"]);
        assert_has(&user.fail(1, &["resume-paste", "-t", "sw1"]), &["every line was sent"]);
        let output = user.run(&["resume-paste", "-t", "sw1", "--from", "2", "--no-stop-on"]);
        assert_eq!(output, "sw1: pasted lines 2 to 4\n");
        device.wait_for("name % Invalid\rbad\rc\rbad\rbad\rc\rbad\r");
        assert_has(&user.fail(1, &["resume-paste", "-t", "sw1"]), &["no paste has stopped"]);
    }
}

#[test]
fn stop_on_alone_gets_through_a_banner_and_still_stops_after_it() {
    let user = User::new();
    let device = Device::new(&user, "sw1", "stop_on = '% Invalid'");
    open(&user, &["sw1"]);
    let start = "hold\n".repeat(5) + &numbered(20, "\n") + "bad\n";
    user.home.write("lines", format!("{start}never\n"));
    assert_has(&user.fail(1, &["paste", "-t", "sw1", "lines"]), &["line 26 failed"]);
    assert_eq!(device.heard(), start.replace('\n', "\r"));
}

#[test]
fn it_turns_pages_and_stops_at_a_question_or_a_silence() {
    let user = User::new();
    let device = Device::new(&user, "sw1", CAREFUL);
    open(&user, &["sw1"]);
    user.home.write("lines", "show\nreload\nhold\nlast\n");
    let error = user.fail(1, &["paste", "-t", "sw1", "lines"]);
    assert_has(&error, &["after line 2, the host asks \"Proceed? [confirm]\""]);
    assert_has(&user.fail(1, &["resume-paste", "-t", "sw1"]), &["at the start, the host asks"]);
    user.run(&["send", "-t", "sw1", "n"]);
    user.wait_in("sw1", "[confirm]\nsw#");
    let error = user.fail(1, &["resume-paste", "-t", "sw1", "--prompt-timeout", "500ms"]);
    assert_has(&error, &["after line 3, no prompt came in 500ms"]);
    device.say("sw#\r\n%LINK-3-UPDOWN: Gi0/1 is up\r\n");
    user.wait_in("sw1", "is up");
    user.run(&["resume-paste", "-t", "sw1", "--prompt-timeout", "30s"]);
    device.wait_for("show\r reload\rnhold\rlast\r");
}

#[test]
fn each_host_of_a_cluster_keeps_its_own_pace_and_has_its_own_result() {
    let user = User::new();
    let waiting = Device::new(&user, "sw1", "wait_for_prompt = true");
    let strict = Device::new(&user, "sw2", "stop_on = '% Invalid'");
    let fast = Device::new(&user, "sw3", "stop_on = ''");
    open(&user, &["sw1", "sw2", "sw3"]);
    user.home.write("lines", "hold\nbad\nlast\n");
    let mut command = user.command(&["paste", "-t", "sw1", "--broadcast", "lines"]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    fast.wait_for("hold\rbad\rlast\r");
    wait_for_activity(&user, "line 2 failed");
    assert_eq!(waiting.heard(), "hold\r");
    waiting.say("sw#");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let parts = ["done in 2 of 3 panes", "sw[1,3]: pasted 3 lines", "sw2: line 2 failed"];
    assert_has(&String::from_utf8_lossy(&output.stderr), &parts);
    assert_eq!(user.run(&["resume-paste", "-t", "sw1", "--broadcast"]), "sw2: pasted line 3\n");
    [waiting, strict, fast].iter().for_each(|device| device.wait_for("hold\rbad\rlast\r"));
}

#[test]
fn a_lost_link_is_reported_and_the_rest_never_reaches_the_next_one_unasked() {
    let user = User::new();
    let device = Device::new(&user, "sw1", "wait_for_prompt = true");
    open(&user, &["sw1"]);
    user.home.write("lines", "a\nhold\nc\n");
    let mut command = user.command(&["paste", "-t", "sw1", "lines"]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    device.wait_for("a\rhold\r");
    device.hang_up();
    let error = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert_has(&error, &["the session ended", "up to line 2 of 3", "may not have arrived"]);
    user.run(&["reconnect", "-t", "sw1"]);
    assert_has(&user.fail(1, &["resume-paste", "-t", "sw1"]), &["on an earlier connection"]);
    user.run(&["resume-paste", "-t", "sw1", "--from", "3"]);
    device.wait_for("a\rhold\rc\r");
}

#[test]
fn interrupting_the_command_stops_it_and_names_the_line() {
    let user = User::new();
    let device = Device::new(&user, "sw1", "");
    open(&user, &["sw1"]);
    user.home.write("lines", "a\nb\nc\n");
    let mut command = user.command(&["paste", "-t", "sw1", "--line-delay", "10s", "lines"]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    device.wait_for("a\r");
    assert_has(&user.fail(1, &["send", "-t", "sw1", "x"]), &["is being pasted into"]);
    assert_has(&user.fail(1, &["paste", "-t", "sw1", "lines"]), &["busy with paste 1/3"]);
    signal(child.id(), Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["stopped; sent up to line 1 of 3"]);
    let start = std::time::Instant::now();
    user.run(&["resume-paste", "-t", "sw1", "--line-delay", "0", "--char-delay", "100ms"]);
    device.wait_for("a\rb\rc\r");
    assert!(device.time_of(5) - start >= Duration::from_millis(300));
}

#[test]
fn a_large_file_arrives_whole_and_a_pane_that_does_not_read_can_be_freed() {
    let user = User::new();
    let line = "x".repeat(999);
    user.home.write("large", format!("{line}\n").repeat(5000));
    for (name, reader) in [("reads", "tee copy"), ("sleeps", "sleep 600")] {
        let script = format!("stty raw -echo; echo ready; exec {reader}");
        user.run(&["new", "-d", "-s", name, "--", "sh", "-c", &script]);
        user.wait_in(name, "ready");
    }
    let mut command = user.command(&["paste", "-t", "sleeps", "large"]);
    let stuck = command.stderr(Stdio::piped()).spawn().unwrap();
    user.run(&["paste", "-t", "reads", "large"]);
    let expected = format!("{line}\r").repeat(5000);
    wait_until("the copy", || user.home.read("copy") == expected);
    wait_for_activity(&user, "/5000");
    assert_has(&user.run(&["cancel-paste", "-t", "sleeps"]), &["stopped the paste"]);
    assert_eq!(stuck.wait_with_output().unwrap().status.code(), Some(1));
}

#[test]
fn in_its_own_pane_the_command_gets_out_of_the_way() {
    let user = User::new();
    user.home.write("lines", "echo one-$((1+1))\necho two-$((2+2))\n");
    let terminal = user.shell();
    terminal.send(format!("{} paste --wait-for-prompt lines\r", crate::user::PROGRAM));
    assert_has(&terminal.wait_for("two-4"), &[&format!("one-2\n{PROMPT}echo two")]);
}

#[test]
fn check_refuses_a_delay_with_no_unit_and_host_set_writes_each_key() {
    let user = User::new();
    for (line, fault) in [
        ("line_delay = 50", "for milliseconds"),
        ("keepalive = { evry = '1m' }", "every"),
        ("keepalive = { every = 0 }", "100ms or more"),
        ("keepalive = { send = '' }", "keepalive = false"),
        ("keepalive = 60", "true, false or a table"),
    ] {
        user.config(&format!("[defaults]\n{line}\n"));
        assert_has(&user.fail(2, &["check"]), &["config.toml:2", fault]);
    }
    user.config("");
    let keys = ["line_delay=50ms", "char_delay=0.01", "wait_for_prompt=true", "keepalive.every=30"];
    user.run(&[&["host", "add", "sw1"], &keys[..]].concat());
    user.run(&["check"]);
}
