use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::termios::{Action, LocalModes, tcflow};
use sessmux_harness::{Agent, TermMode, Terminal, wait_until};

use crate::user::{PROGRAM, User, assert_has, signal};

/// Attaches from a script that outlives the client, to a program that sets every mode.
fn attach_with_modes(user: &User) -> (Terminal, u32) {
    user.run(&[
        "new",
        "-d",
        "--",
        "sh",
        "-c",
        r"printf '\033[?1003;1004;1h\033=\033[?25lready'; cat",
    ]);
    let script = format!("sh -c 'echo $$ > pid; exec {PROGRAM} attach'; echo status $?; cat");
    let terminal = user.terminal_of(&["sh", "-c", &script], 80, 24);
    terminal.wait_until("the modes", |_| {
        terminal.modes().contains(TermMode::MOUSE_MOTION | TermMode::APP_KEYPAD)
    });
    (terminal, user.home.read("pid").trim().parse().unwrap())
}

fn wait_until_restored(terminal: &Terminal) {
    wait_until("the terminal to be restored", || {
        terminal.modes() == TermMode::default()
            && terminal.termios().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    });
}

#[test]
fn the_terminal_is_restored_on_detaching() {
    let user = User::new();
    let (terminal, _) = attach_with_modes(&user);
    terminal.send("\x02d");
    assert_has(&terminal.wait_for("status 0"), &["[detached from 0]"]);
    wait_until_restored(&terminal);
}

#[test]
fn the_terminal_is_restored_however_the_client_dies() {
    for fatal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::TSTP, Signal::KILL] {
        let user = User::new();
        let (terminal, client) = attach_with_modes(&user);
        signal(client, fatal);
        wait_until_restored(&terminal);
        assert_eq!(user.panes("state"), ["live"]);
    }
}

#[test]
fn a_terminal_that_is_busy_when_its_client_is_killed_is_restored_too() {
    let user = User::new();
    let (terminal, client) = attach_with_modes(&user);
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = rustix::fs::open(format!("/proc/{client}/fd/0"), flags, Mode::empty()).unwrap();
    tcflow(&device, Action::OOff).unwrap();
    signal(client, Signal::KILL);
    wait_until("line mode", || terminal.termios().local_modes.contains(LocalModes::ICANON));
    tcflow(&device, Action::OOn).unwrap();
    wait_until_restored(&terminal);
}

#[test]
fn after_a_crash_the_terminal_is_restored_and_five_clients_start_one_server() {
    let user = User::new();
    let (terminal, _) = attach_with_modes(&user);
    signal(user.server_pid(), Signal::KILL);
    assert_has(&terminal.wait_for("status 1"), &["the server has ended"]);
    wait_until_restored(&terminal);

    let clients = [(); 5].map(|()| user.command(&["new", "-d"]).spawn().unwrap());
    assert!(clients.into_iter().all(|mut client| client.wait().unwrap().success()));
    assert_eq!(user.json(&["ls", "--json"]).len(), 5);
}

#[test]
fn the_socket_is_private_and_comes_back_if_removed() {
    let user = User::new();
    user.run(&["new", "-d"]);
    let (socket, folder) = (user.socket(), user.socket().parent().unwrap().to_owned());
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&socket), mode(&folder)), (0o600, 0o700));

    std::fs::remove_file(&socket).unwrap();
    user.run(&["new", "-d"]);
    std::fs::rename(&folder, user.home.path().join("removed")).unwrap();
    wait_until("the socket", || socket.exists());
    assert_eq!(user.panes("workspace"), ["0", "1"]);
}

#[test]
fn a_socket_may_have_a_long_path_but_never_replaces_a_file() {
    let mut user = User::new();
    user.home.write("notes", "mine");
    user.set("SESSMUX_SOCKET", "notes");
    assert_has(&user.fail(1, &["new", "-d"]), &["notes", "no socket"]);
    assert_eq!(user.home.read("notes"), "mine");

    user.set("SESSMUX_SOCKET", &format!("{}/socket", "long".repeat(40)));
    user.run(&["new", "-d"]);
    assert_eq!(user.panes("state"), ["live"]);
}

#[test]
fn another_protocol_is_named_and_its_server_left_alone() {
    let mut user = User::new();
    user.set("SESSMUX_SOCKET", "future");
    let listener = UnixListener::bind(user.home.path().join("future")).unwrap();
    let client = user.command(&["kill-server"]).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stream, _) = listener.accept().unwrap();
    write!(stream, "{:64}", "sessmux 999 9.9.9").unwrap();
    let mut heard = String::new();
    stream.read_to_string(&mut heard).unwrap();
    assert_eq!(heard, format!("{:64}", concat!("sessmux 1 ", env!("CARGO_PKG_VERSION"))));
    let error = String::from_utf8(client.wait_with_output().unwrap().stderr).unwrap();
    assert_has(&error, &["9.9.9", env!("CARGO_PKG_VERSION")]);
}

#[test]
fn the_client_that_typed_last_sets_the_size() {
    let user = User::new();
    let small = user.shell();
    let large = user.terminal_of(&[PROGRAM, "attach"], 120, 40);
    user.wait_for_panes("columns", &[120]);
    small.send("echo both-$((1+1))\r");
    user.wait_for_panes("columns", &[80]);
    large.wait_for("both-2");
    drop(small);
    user.wait_for_panes("columns", &[120]);
}

#[test]
fn an_old_pane_uses_the_agent_of_the_newest_login() {
    let (mut user, first, second) = (User::new(), Agent::start(), Agent::start());
    let key = user.home.key("key");
    second.add(&key);
    let terminal = user.attach_after_new_login(first, &second);
    terminal.send("ssh-add -l\r");
    terminal.wait_for(&key.fingerprint());
}

#[test]
fn closed_panes_and_clients_leave_no_descriptor_or_child_behind() {
    let user = User::new();
    user.run(&["new", "-d"]);
    let pid = user.server_pid();
    let count = |what: &str| std::fs::read_dir(format!("/proc/{pid}/{what}")).unwrap().flatten();
    let children = || -> usize {
        let lists = count("task")
            .filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok());
        lists.map(|list| list.split_whitespace().count()).sum()
    };
    let before = count("fd").count();
    for _ in 0..10 {
        let mut terminal = user.shell();
        terminal.send("\x02c\x02xy\x02d");
        terminal.wait_exit();
    }
    wait_until("everything to be let go", || count("fd").count() <= before && children() == 1);
}

#[test]
fn keys_for_the_shell_of_a_stopped_client_reach_no_pane() {
    let user = User::new();
    user.run(&["new", "-d", "--", "sh", "-c", "echo ready; cat"]);
    let terminal = user.terminal_of(&["bash", "--norc"], 80, 24);
    terminal.send(format!("sh -c 'echo $$ > pid; exec {PROGRAM} attach'\r"));
    terminal.wait_for("ready");
    // These keys come after the terminal's replies, which must not be left for the shell.
    terminal.send("inner");
    terminal.wait_for("inner");
    signal(user.home.read("pid").trim().parse().unwrap(), Signal::STOP);
    wait_until("the shell", || terminal.termios().local_modes.contains(LocalModes::ISIG));
    // The screen is switched back at some time after this, and takes its output along.
    terminal.send("kill -9 %1; echo outer > said\r");
    sessmux_harness::wait_until("the outer shell", || user.home.read("said") == "outer\n");
    assert_eq!(user.run(&["capture"]).trim(), "ready\ninner");
}
