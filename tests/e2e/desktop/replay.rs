use rustix::process::Signal;
use rustix::termios::LocalModes;
use serde_json::json;
use sessmux_harness::{TermMode, Terminal};

use crate::user::{PROGRAM, User, assert_has, signal};

const HEADER: &str = r#"{"version": 2, "width": 40, "height": 5}"#;

/// The events are an hour apart, so none comes by itself unless a test asks for that.
fn record(user: &User, texts: &[&str]) -> String {
    let event = |(hour, text): (usize, _)| format!("{}\n", json!([hour * 3600, "o", text]));
    let text = format!("{HEADER}\n{}", String::from_iter(texts.iter().enumerate().map(event)));
    user.home.write("a.cast", &text);
    text
}

fn wait_for_top(terminal: &Terminal, text: &str, status: &str) {
    terminal.wait_until(&format!("{text:?} and {status:?}"), |screen| {
        screen.lines().next() == Some(text) && screen.contains(status)
    });
}

fn assert_restored(terminal: &Terminal) {
    assert!(terminal.termios().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    let modes = terminal.modes();
    assert!(modes.contains(TermMode::SHOW_CURSOR | TermMode::LINE_WRAP));
    assert!(!modes.intersects(TermMode::ALT_SCREEN | TermMode::BRACKETED_PASTE));
}

#[test]
fn keys_pause_step_seek_and_change_the_speed() {
    let user = User::new();
    record(&user, &["a", "b", "c", "d"]);
    let mut terminal = user.terminal(&["replay", "a.cast"]);
    wait_for_top(&terminal, "a", "/3:00:00");
    for (keys, text, status) in [
        (" ", "a", "PAUSED"),
        ("..", "abc", "2:00:00/"),
        (",", "ab", "1:00:00/"),
        ("\x1b[C", "ab", "1:00:05/"),
        ("\x1b[5~", "a", "59:05/"),
        ("++", "a", " 2x"),
        ("-", "a", " 1.5x"),
        ("G", "abcd", "ENDED"),
        (" ", "a", "PLAYING"),
    ] {
        terminal.send(keys);
        wait_for_top(&terminal, text, status);
    }
    for (columns, rows) in [(1, 1), (30, 2), (100, 30)] {
        terminal.resize(columns, rows);
    }
    terminal.wait_until("the status on the last row", |screen| {
        screen.lines().nth(29).is_some_and(|row| row.contains("a.cast"))
    });
    terminal.send("q");
    assert_eq!(terminal.wait_exit(), 0);
    assert_restored(&terminal);
}

#[test]
fn speed_and_idle_limit_shorten_it_in_either_version() {
    let user = User::new();
    record(&user, &["a", "b", "c"]);
    let terminal = user.terminal(&["replay", "--idle-limit", "100", "--speed", "1000", "a.cast"]);
    wait_for_top(&terminal, "abc", "ENDED  3:20/3:20");

    let lines = [
        "\u{feff}{\"version\": 3, \"term\": {\"cols\": 4, \"rows\": 3}, \"idle_time_limit\": 40}",
        "# a comment",
        r#"[30, "r", "20x3"]"#,
        r#"[30, "i", "typed"]"#,
        r#"[30, "o", "one line"]"#,
        r#"[1, "x", "0"]"#,
    ];
    user.home.write("b.cast", lines.join("\r\n"));
    wait_for_top(&user.terminal(&["replay", "-s", "500", "b.cast"]), "one line", "ENDED  1:10/");
}

#[test]
fn what_a_host_sent_never_reaches_the_terminal_raw_and_a_signal_restores_it() {
    let user = User::new();
    let raw = ["\x1b]52;c;cm0=\x07", "\x1b]2;mine\x07", "\x1b[6n", "\x1b[?1003h", "\x1bPq#0\x1b\\"];
    record(&user, &[&format!("{}\x1b[31mred", raw.concat())]);
    let mut terminal = user.terminal(&["replay", "a.cast"]);
    wait_for_top(&terminal, "red", "ENDED");
    assert_ne!(terminal.colours(0, 0), terminal.colours(9, 0));
    let output = String::from_utf8_lossy(&terminal.output()).into_owned();
    assert!(!raw.iter().any(|sequence| output.contains(sequence)), "{output:?}");
    signal(terminal.pid(), Signal::TERM);
    assert_eq!(terminal.wait_exit(), 143);
    assert_restored(&terminal);
    assert_eq!(user.run(&["replay", "a.cast"]), "red\n");
}

#[test]
fn without_a_terminal_it_is_printed_whole_and_a_pipe_plays_too() {
    let user = User::new();
    let lines = String::from_iter((0..5000).map(|number| format!("x\r{number}\r\n")));
    record(&user, &[&lines, "end"]);
    assert_eq!(
        user.run(&["replay", "a.cast"]),
        lines.replace("x\r", "").replace('\r', "") + "end\n"
    );
    let line = format!("mkfifo pipe; cat a.cast > pipe & exec {PROGRAM} replay -i 0.01 pipe");
    let terminal = user.terminal_of(&["sh", "-c", &line], 80, 4);
    assert_has(&terminal.wait_for("ENDED"), &["4999\nend", "needs 40x6"]);
}

#[test]
fn the_text_has_what_was_cleared_from_the_screen() {
    let user = User::new();
    record(&user, &["$ rm x; clear\r\n", "\x1b[H\x1b[2J\x1b[3J", "$ reset\r\n\x1bc$ "]);
    assert_eq!(user.run(&["replay", "a.cast"]), "$ rm x; clear\n$ reset\n$\n");
}

#[test]
fn a_file_plays_up_to_a_cut_or_a_bad_line_which_is_named() {
    let user = User::new();
    let good = record(&user, &["a", "b"]);
    for (rest, state, status, said) in [
        ("[9000, \"o\", \"c", "CUT SHORT", 0, "a.cast:4: the recording is cut short"),
        ("[9000, \"o\"]\n[9001, \"o\", \"c\"]\n", "BROKEN", 1, "a.cast:4: this is not an event"),
    ] {
        user.home.write("a.cast", format!("{good}{rest}"));
        assert_has(&user.fail(status, &["replay", "a.cast"]), &[said]);
        assert_eq!(user.output(&["replay", "a.cast"]).stdout, b"ab\n");
        let mut terminal = user.terminal(&["replay", "-i", "0.01", "a.cast"]);
        wait_for_top(&terminal, "ab", state);
        terminal.send("\x1b");
        assert_eq!(terminal.wait_exit(), status);
        assert_has(&terminal.screen(), &[said]);
        assert_restored(&terminal);
    }
    for (text, said) in [
        (String::new(), "a.cast:1: this is not the header"),
        (r#"{"version": 1}"#.into(), "versions 2 and 3"),
        (HEADER.replace("40", "40000"), "2000x1000"),
        (format!("{HEADER}\n[-1, \"o\", \"\"]\n"), "a.cast:2: the time"),
        (format!("{HEADER}\n{}", "[".repeat(17 << 20)), "a.cast:2: this line is over the limit"),
    ] {
        user.home.write("a.cast", text);
        assert_has(&user.fail(1, &["replay", "a.cast"]), &[said]);
    }
    assert_has(&user.fail(1, &["replay", "none.cast"]), &["cannot read none.cast"]);
    user.fail(2, &["replay", "--speed", "0", "a.cast"]);
}

#[test]
fn a_panes_own_recording_plays() {
    let user = User::new();
    user.config("[hosts.box]\nprotocol = 'local'\nlog = '~/box.cast'\n");
    user.run(&["connect", "-d", "box"]);
    user.run(&["send", "-t", "box", "--enter", "echo 答$((6 * 7))"]);
    user.wait_in("box", "答42");
    user.run(&["kill-server"]);
    user.terminal(&["replay", "box.cast"]).wait_for("答42");
    assert_has(&user.run(&["replay", "box.cast"]), &["答42\n"]);
}
