//! A server outlives stuck clients, lost logins and many cycles, and does not grow.

use rustix::process::Signal;
use sessmux_harness::{Agent, Sshd, TermMode, wait_until};

use crate::user::{PROGRAM, PROMPT, User, paste, signal};

/// A number of `/proc/PID/status`. Memory is in KiB.
fn status(pid: u32, field: &str) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn a_flood_at_a_frozen_terminal_takes_no_memory() {
    let user = User::new();
    let frozen = user.shell();
    frozen.pause_reading();
    let flood = |megabytes: u32| {
        let line = format!(
            "seq 99999999 | paste - - - - - - | head -c {megabytes}000000; echo done-$(({megabytes}))"
        );
        user.run(&["send", "-t", "0", "--enter", &line]);
        user.wait_in("0", &format!("done-{megabytes}"));
        status(user.server_pid(), "RssAnon:")
    };
    let (warm, after) = (flood(3), flood(40));
    assert!(after < warm + 8_000, "{warm} KiB grew to {after}");
    frozen.resume_reading();
    frozen.wait_for("done-40");
}

#[test]
fn memory_threads_and_descriptors_are_flat_over_many_cycles() {
    let user = User::new();
    user.run(&["new", "-d"]);
    let pid = user.server_pid();
    let descriptors = || std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
    // Each fills a history of over half a megabyte.
    let fill = "seq -f %070g 10000; echo filled; cat";
    let cycles = |count| {
        for _ in 0..count {
            user.run(&["tab", "--", "sh", "-c", fill]);
            let mut terminal = user.terminal(&["attach"]);
            terminal.wait_for("filled");
            terminal.send("\x02d");
            terminal.wait_exit();
            user.run(&["close"]);
        }
        status(pid, "RssAnon:")
    };
    let idle = descriptors();
    let (warm, after) = (cycles(10), cycles(50));
    assert!(after < warm + 10_000, "{warm} KiB grew to {after}");
    assert!(status(pid, "Threads:") < 20);
    wait_until("the descriptors to close", || descriptors() <= idle);
}

#[test]
fn a_stopped_client_blocks_no_other_and_holds_no_size() {
    let user = User::new();
    let stopped = user.shell();
    stopped.send("yes flood\r");
    stopped.wait_for("flood\nflood");
    stopped.pause_reading();
    signal(stopped.pid(), Signal::STOP);

    assert_eq!(user.json(&["ls", "--json"]).len(), 1);
    let fresh = user.terminal_of(&[PROGRAM, "attach"], 120, 40);
    fresh.wait_for("flood\nflood");
    fresh.send("\x03");
    fresh.wait_for(PROMPT);
    fresh.send("stty size\r");
    fresh.wait_for("39 120");
    signal(stopped.pid(), Signal::CONT);
}

#[test]
fn the_modes_of_a_lost_link_do_not_reach_the_next_login() {
    let user = User::new();
    let (sshd, relay, terminal) = user.connect_through_relay();
    terminal.send("printf '\\033[?1049;1003;1006;1004;2004;1h\\033[>1u\\033=\\033[?25l'; cat\r");
    let set = TermMode::MOUSE_MOTION | TermMode::APP_KEYPAD;
    terminal.wait_until("the modes", |_| terminal.modes().contains(set));
    relay.cut();
    terminal.wait_for("connection lost");
    terminal.send("\x02r");
    user.wait_for_panes("state", &["live"]);

    terminal.send("stty raw -echo; echo sink-$((1+1)); head -c 6 > got\r");
    terminal.wait_for("sink-2");
    assert!(!terminal.modes().intersects(set) && terminal.modes().contains(TermMode::SHOW_CURSOR));
    terminal.send([b"\x1b[I\x1b[<35;5;5M\x1b[A".as_slice(), &paste(b"hi"), b"\x01"].concat());
    wait_until("the keys", || sshd.home().read("got").len() == 6);
    assert_eq!(sshd.home().read("got"), "\x1b[Ahi\x01");
}

#[test]
fn every_setting_of_the_terminal_is_as_before_however_the_client_or_server_ends() {
    for (kills_server, fatal) in
        [(false, Signal::TERM), (false, Signal::HUP), (true, Signal::TERM), (true, Signal::KILL)]
    {
        let user = User::new();
        let script = format!(
            "stty intr ^T -ixon; stty -g > before; sh -c 'echo $$ > pid; exec {PROGRAM} new'; \
             stty -g > after; echo over; cat"
        );
        let terminal = user.terminal_of(&["sh", "-c", &script], 80, 24);
        terminal.wait_for(PROMPT);
        let client = user.home.read("pid").trim().parse().unwrap();
        signal(if kills_server { user.server_pid() } else { client }, fatal);
        terminal.wait_for("over");
        assert_eq!(user.home.read("after"), user.home.read("before"));
        assert_eq!(terminal.modes(), TermMode::default());
    }
}

#[test]
fn a_native_login_uses_the_agent_of_the_newest_client() {
    let (mut user, first, second) = (User::new(), Agent::start(), Agent::start());
    let key = user.home.key("key");
    let _sshd = user.serve("web[1-2]", Sshd::builder().authorize(&key));
    second.add(&key);
    let terminal = user.attach_after_new_login(first, &second);
    // Once from the old pane with its old variables, and once by a key.
    terminal.send(format!("{PROGRAM} connect web1\r"));
    terminal.wait_for(Sshd::PROMPT);
    terminal.send("\x02:tab web2\r");
    user.wait_for_panes("state", &["live"; 3]);
}
