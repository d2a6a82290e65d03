use std::io::{BufRead, BufReader, Write};
use std::process::{Output, Stdio};

use rustix::process::Signal;
use rustix::termios::LocalModes;
use serde_json::Value;
use sessmux_harness::{Sshd, wait_until};

use crate::user::{PROGRAM, User, assert_has, signal};

/// Hosts `web1` to `web9` on one server, each of which finds its own name in `$NAME`.
fn nine_hosts() -> (User, Sshd) {
    let user = User::new();
    let sshd =
        user.serve("web[1-9]", Sshd::builder().authorize(&user.key()).config("AcceptEnv NAME"));
    user.home.write(
        ".ssh/config",
        (1..=9).map(|n| format!("Host web{n}\n SetEnv NAME=web{n}\n")).collect::<String>(),
    );
    (user, sshd)
}

fn with_input(user: &User, arguments: &[&str], input: Vec<u8>) -> Output {
    let mut command = user.command(arguments);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    child.wait_with_output().unwrap()
}

fn statuses(output: &Output) -> Vec<(String, String)> {
    let objects =
        output.stdout.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut statuses: Vec<_> =
        objects.map(|object| (text(&object["host"]), text(&object["status"]))).collect();
    statuses.sort();
    statuses
}

#[test]
fn one_host_acts_as_ssh() {
    let (user, _sshd) = nine_hosts();
    let bytes: Vec<u8> = (0..=255).cycle().take(5_000_000).collect();
    let output = with_input(
        &user,
        &["exec", "web1", "--", "cat;", "echo", "oops", ">&2;", "exit", "7"],
        bytes.clone(),
    );
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(7), &b"oops\n"[..]));
    assert!(output.stdout == bytes);
    user.add_hosts("down", 1, "");
    assert_has(&user.fail(255, &["exec", "down", "--", "true"]), &["down", "port 1"]);
}

#[test]
fn lines_of_many_hosts_are_labelled_and_never_mixed() {
    let (user, _sshd) = nine_hosts();
    let output = user.run(&[
        "exec",
        "web*",
        "--",
        "for i in $(seq 200); do printf $NAME; printf '%9000s\\n' .; done; printf end",
    ]);
    assert_eq!(output.lines().count(), 9 * 201);
    for line in output.lines() {
        let (name, text) = line.split_once(": ").unwrap();
        assert!(text == "end" || text == format!("{name}{:>9000}", "."));
    }
    assert_eq!(user.run(&["exec", "web[1]", "--", "echo hi"]), "web1: hi\n");
}

#[test]
fn standard_input_reaches_hosts_whose_turn_comes_later() {
    let (user, _sshd) = nine_hosts();
    let output = with_input(
        &user,
        &["exec", "--fanout", "2", "--gather", "web*", "--", "wc -c"],
        vec![b'x'; 3_000_000],
    );
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "── web[1-9] (9) ──\n3000000\n");

    let mut idle =
        user.command(&["exec", "web*", "--", "true"]).stdin(Stdio::piped()).spawn().unwrap();
    let _never_closed = idle.stdin.take();
    assert!(idle.wait().unwrap().success());
}

#[test]
fn gathering_folds_equal_output_and_names_what_failed() {
    let (user, _sshd) = nine_hosts();
    let output = user.output(&[
        "exec",
        "--gather",
        "web*",
        "--",
        "[ $NAME = web4 ] && echo odd && exit 3; echo same",
    ]);
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "── web[1-3,5-9] (8) ──\nsame\n── web4 (1) ──\nodd\n"
    );
    assert_has(
        &String::from_utf8(output.stderr).unwrap(),
        &["web4: exited with status 3", "1 of 9 failed"],
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn json_tells_each_kind_of_failure_apart() {
    let (user, _sshd) = nine_hosts();
    let (_locked, unknown) =
        (user.serve("locked", Sshd::builder().password("x")), Sshd::builder().start());
    user.add_hosts("unknown", unknown.port(), "");
    user.add_hosts("down", 1, "");
    let command =
        "case $NAME in web1) echo out; echo err >&2;; web2) exit 2;; web3) sleep 600;; esac";
    let output = user.output(&[
        "exec",
        "--json",
        "--timeout",
        "8",
        "web[1-3],locked,unknown,down",
        "--",
        command,
    ]);
    let expected = [
        ("down", "unreachable"),
        ("locked", "auth"),
        ("unknown", "host-key"),
        ("web1", "ok"),
        ("web2", "failed"),
        ("web3", "timeout"),
    ];
    assert_eq!(statuses(&output), expected.map(|(host, status)| (host.into(), status.into())));
    let text = String::from_utf8(output.stdout).unwrap();
    assert_has(
        &text,
        &[r#""stdout":"out\n""#, r#""stderr":"err\n""#, r#""exit_code":2"#, r#""seconds":"#],
    );
}

#[test]
fn a_rollout_stops_at_a_failure_and_reports_the_rest_as_skipped() {
    let (user, _sshd) = nine_hosts();
    let run = |options: &[&str], bad: &str| {
        let command = format!("case $NAME in {bad}) exit 1;; esac");
        let output =
            user.output(&[&["exec", "--json"], options, &["web*", "--", &command]].concat());
        statuses(&output).iter().map(|(_, status)| &status[..1]).collect::<String>()
    };
    assert_eq!(run(&["--canary", "2"], "web2"), "ofsssssss");
    assert_eq!(run(&["--canary", "1", "--batch", "2"], "web5"), "oooofssss");
    assert_eq!(run(&["--fanout", "1", "--max-failures", "2"], "web2|web4"), "ofofsssss");
}

#[test]
fn ctrl_c_ends_the_remote_commands_and_starts_no_more() {
    let (user, sshd) = nine_hosts();
    let command = "trap 'touch $NAME.ended; exit' TERM; echo started; sleep 600 & wait";
    let mut command = user.command(&["exec", "--fanout", "1", "web*", "--", command]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "web1: started");
    signal(child.id(), Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_has(
        &String::from_utf8(output.stderr).unwrap(),
        &["web1: interrupted", "8 of 9 skipped: web[2-9]"],
    );
    wait_until("the command to end", || sshd.home().path().join("web1.ended").exists());
}

#[test]
fn on_a_terminal_it_asks_shows_progress_and_keeps_hosts_from_steering() {
    let user = User::new();
    let _sshd = user.serve("web1", Sshd::builder().password("hunter2"));
    let script = format!(
        r#"{PROGRAM} exec 'web*' -- "printf 'a\rweb2: b\033[2J\n'; sleep 600"; echo status $?; cat"#
    );
    let terminal = user.terminal_of(&["sh", "-c", &format!("trap : INT; {script}")], 80, 24);
    terminal.wait_for("assword");
    terminal.send("hunter2\r");
    terminal.wait_for("web1: a^Mweb2: b^[[2J");
    assert!(!terminal.wait_for("0/1 hosts").contains("hunter2"));
    terminal.send("\x03");
    terminal.wait_for("status 130");
    assert!(terminal.termios().local_modes.contains(LocalModes::ECHO));
}

#[test]
fn a_signal_is_heard_while_nobody_reads_the_output() {
    let user = User::new();
    user.config("[hosts.'box[1-40]']\nprotocol = 'local'");
    let mut command = user.command(&["exec", "--json", "box*", "--", "seq 20000; echo >> done"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("every command to end", || user.home.read("done").len() == 40);
    signal(child.id(), Signal::TERM);
    wait_until("the exit", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn a_rollout_asks_for_a_passphrase_once() {
    let user = User::new();
    let key = user.home.key_with(".ssh/id_ed25519", "ed25519", "sesame");
    let _sshd = user.serve("web[1-3]", Sshd::builder().authorize(&key));
    let mut terminal = user.terminal(&["exec", "--batch", "1", "web*", "--", "echo done"]);
    terminal.wait_for("assphrase");
    terminal.send("sesame\r");
    terminal.wait_for("web3: done");
    assert_eq!(terminal.wait_exit(), 0);
}
