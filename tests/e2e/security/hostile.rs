//! Hosts that try to reach past their pane or their label.

use sessmux_harness::{Socket, Sshd, Terminal, wait_until};

use super::mock::Mock;
use super::{add, holds, words};
use crate::user::{PROGRAM, User, assert_has};

/// A notification, a read of the clipboard and of the title, and the same in 8-bit controls.
const ATTACK: &str =
    "\x1b]777;n\x07\x1b]52;c;?\x07\x1b[21t\x1bP$qm\x1b\\\u{9d}777;n\u{9c}\u{9b}21t\x05 TheEnd";
const TRACES: [&str; 7] =
    ["\x1b]777", ";c;?\x07", "\x1b[21t", "\x1bP$", "\u{9d}", "\u{9b}", "\x05"];

#[track_caller]
fn assert_harmless(what: &str, terminal: &Terminal) {
    let output = terminal.output();
    // The last character may be half written. A lone 8-bit control is no UTF-8.
    let is_text = str::from_utf8(&output).err().is_none_or(|error| error.error_len().is_none());
    let is_clean = is_text && !TRACES.iter().any(|trace| holds(&output, trace));
    assert!(is_clean, "{what} wrote \"{}\"", output.escape_ascii());
}

/// Runs a command on a wide terminal, answers any question, and gives what it wrote.
#[track_caller]
fn harmless_output(user: &User, line: &str) -> String {
    let mut terminal = user.terminal_of(&[&[PROGRAM], &words(line)[..]].concat(), 400, 50);
    if line.contains("asks") {
        terminal.wait_for("Token:");
        terminal.send("1\r");
    }
    terminal.wait_exit();
    assert_harmless(line, &terminal);
    String::from_utf8(terminal.output()).unwrap()
}

fn with_mock() -> (User, Mock) {
    let (user, mock) = (User::new(), Mock::start(ATTACK));
    user.home.write(".ssh/config", "StrictHostKeyChecking accept-new\n");
    add(&user, &format!("[defaults]\nport = {}", mock.port));
    for name in ["asks", "quits", "talks"] {
        add(&user, &format!("[hosts.{name}]\naddress = '127.0.0.1'\nuser = '{name}'"));
    }
    (user, mock)
}

#[test]
fn no_banner_prompt_farewell_or_labelled_line_steers_the_terminal() {
    let (user, _mock) = with_mock();
    user.home.write("a.lua", "local got = session:expect('End').before; print(got); error(got)");
    for host in ["asks", "quits", "talks"] {
        for line in [
            "exec HOST* -- true",
            "exec --gather HOST -- true",
            "exec --json HOST -- true",
            "run --debug a.lua HOST*",
            "run --json a.lua HOST",
            "trace HOST",
            "bench latency HOST",
            "cp HOST:file .",
        ] {
            assert_has(&harmless_output(&user, &line.replace("HOST", host)), &["TheEnd"]);
        }
    }
}

/// The mock fails at once, so the error and the exit race with the banner.
#[test]
fn a_banner_comes_before_the_error_of_a_command_that_ends_at_once() {
    let (user, _mock) = with_mock();
    for _ in 0..10 {
        let output = harmless_output(&user, "cp talks:file .");
        assert_has(output.split("other than SFTP").next().unwrap(), &["TheEnd"]);
    }
}

#[test]
fn no_banner_prompt_or_farewell_gets_out_of_a_pane() {
    let (user, _mock) = with_mock();
    for host in ["asks", "quits", "talks"] {
        let terminal = user.terminal_of(&[PROGRAM, "connect", host], 200, 50);
        if host == "asks" {
            terminal.wait_for("Token:");
            terminal.send("1\r");
        }
        assert_has(&terminal.wait_for("ended"), &["TheEnd"]);
        assert_harmless(host, &terminal);
        assert_has(&harmless_output(&user, "capture"), &["TheEnd"]);
    }
    assert_has(&harmless_output(&user, "panes --json"), &["ended"]);
}

#[test]
fn no_complaint_of_a_proxy_or_a_command_steers_the_terminal() {
    let (user, socket) = (User::new(), Socket::listen());
    user.home.write("attack", ATTACK);
    user.home.write(".ssh/config", "Host command\nProxyCommand sh -c 'cat attack >&2'\n");
    user.add_hosts("hook", 1, "before = 'cat attack; false'");
    user.add_hosts("proxied", 1, &format!("proxy = 'http://127.0.0.1:{}'", socket.port()));
    let proxy = std::thread::spawn(move || {
        let device = socket.accept();
        device.read_until("\r\n\r\n");
        device.send(format!("HTTP/1.1 502 {ATTACK}\r\n\r\n"));
    });
    for host in ["command", "hook", "proxied"] {
        assert_has(&harmless_output(&user, &format!("trace {host}")), &["TheEnd"]);
    }
    proxy.join().unwrap();
}

#[test]
fn no_name_of_a_file_steers_the_terminal() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    sshd.home().write(format!("tree/{ATTACK}"), "");
    // A folder is in its way.
    user.home.write(format!("copy/tree/{ATTACK}/file"), "");
    assert_has(&harmless_output(&user, "cp -r web1:tree copy"), &["TheEnd"]);
}

#[test]
fn no_title_link_or_notice_carries_a_sequence_out() {
    let (user, socket) = (User::new(), Socket::listen());
    let trigger = "triggers = [{ on = 'alarm.*TheEnd', notify = true, desktop = true }]";
    user.add_hosts("sw", socket.port(), &format!("protocol = 'tcp'\n{trigger}"));
    let terminal = user.terminal(&["connect", "sw"]);
    let device = socket.accept();
    // ESC and BEL would end the string that carries it.
    let inner = "\u{9c}\u{9d}777;n\u{9c}\u{9b}21t\x05";
    // Only such a title is passed on.
    device.send(format!("\x1b]2;{inner} titled - sessmux on sw\x07"));
    device.send(format!("\x1b]8;;http://a/{inner}\x07link\x1b]8;;\x07"));
    device.send(format!("\x1b]7;file://{inner}/{inner}\x07\x1bPtmux;\x1b\x1b]777;n\x07\x1b\\"));
    device.send([b"\x9b21t\x9d777;n\x9c alarm ", ATTACK.as_bytes()].concat());
    terminal.wait_for("TheEnd");
    wait_until("the title and the notice", || {
        ["titled", "\x1b]9;"].iter().all(|it| holds(&terminal.output(), it))
    });
    assert_harmless("a pane", &terminal);
    harmless_output(&user, "panes --json");
    harmless_output(&user, "panes");
    assert_has(&harmless_output(&user, "capture"), &["TheEnd"]);
    assert_has(&harmless_output(&user, "groups"), &["sw"]);
}

#[test]
fn a_host_reads_no_clipboard_and_types_nowhere_while_broadcast_is_on() {
    let (user, sockets) = (User::new(), [Socket::listen(), Socket::listen()]);
    add(&user, "[cluster]\nguard = false");
    user.add_hosts("sw1", sockets[0].port(), "protocol = 'tcp'");
    user.add_hosts("sw2", sockets[1].port(), "protocol = 'tcp'");
    let terminal = user.terminal(&["cluster", "sw*"]);
    let [hostile, bystander] = sockets.each_ref().map(Socket::accept);
    user.wait_for_panes("state", &["live", "live"]);
    terminal.wait_for("BROADCAST 2/2");
    hostile.send("\x1b]52;c;cHJpdmF0ZQ==\x07");
    terminal.wait_for("copied 7 bytes");

    // Each of these makes some terminal repeat the clipboard, or a text that the host has chosen.
    hostile.send(
        "\x1b]52;c;?\x07\x1b]52;;?\x1b\\\x1b]5522;type=read;dGV4dC9wbGFpbg==\x07\
         \x1b]2;reboot\x07\x1b[21t\x1b]1;reboot\x07\x1b[20t\x1b]50;reboot\x07\x1b]50;?\x07\
         \x1bP$qreboot\x1b\\\x1bP+q7265626f6f74\x1b\\\x1b_Gi=1,a=q;reboot\x1b\\\x05\x1b[5n",
    );
    hostile.expect("\x1b[0n");
    // Fair questions, and then the prefix with a key that would switch the broadcast off.
    hostile.send("\x1b[c\x1b[>c\x1b[>q\x1b[6n\x1b[18t\x1b[?u\x1b]11;?\x07\x02b\x1b[5n");
    assert!(holds(&hostile.read_until("\x1b[0n"), "\x1b[?62"));

    terminal.send(".");
    bystander.expect(".");
    hostile.expect(".");
    assert_harmless("a pane", &terminal);
}
