use sessmux_harness::{Sshd, Terminal, wait_until};

use crate::user::{User, assert_has, paste, wait_for_count};

fn demo(user: &User) -> Terminal {
    let terminal = user.terminal(&["demo"]);
    (1..=4).for_each(|number| _ = terminal.wait_for(&format!("web{number}$ ")));
    terminal
}

#[test]
fn the_demo_types_into_four_hosts_and_survives_its_terminal() {
    let user = User::new();
    let mut terminal = demo(&user);
    terminal.send("echo on-$SESSMUX_HOST\r");
    let screen = wait_for_count(&terminal, "on-web", 4);
    assert_has(&screen, &["on-web1", "on-web4", "BROADCAST 4/4"]);
    terminal.hang_up();
    terminal.wait_exit();

    let terminal = user.terminal(&["attach"]);
    terminal.wait_until("the same screen", |now| now == screen);
    assert!(!user.home.path().join(".ssh").exists());
}

#[test]
fn a_pane_that_is_out_gets_no_keys_and_gives_none() {
    let user = User::new();
    let terminal = demo(&user);
    terminal.send("\x02Becho alone-$((1+1))\r");
    assert_has(&terminal.wait_for("alone-2"), &["this pane only"]);
    terminal.send("\x02oecho three-$((1+2))\r");
    assert_has(&wait_for_count(&terminal, "three-3", 3), &["BROADCAST 3/4", " out "]);
    assert_eq!(user.panes("broadcast"), [false, true, true, true]);

    terminal.send("\x02hecho -\r\x02Becho all-$((2+2))\r");
    let screen = wait_for_count(&terminal, "all-4", 4);
    assert_eq!((screen.matches("alone-2").count(), screen.matches("three-3").count()), (1, 3));
}

#[test]
fn the_count_stays_on_screen_while_zoomed_and_a_new_pane_does_not_join() {
    let user = User::new();
    let terminal = demo(&user);
    terminal.send("\x02z");
    assert_has(&terminal.wait_for("ZOOM 3 hidden"), &["BROADCAST 4/4", "web1"]);
    terminal.send("\x02%\x02h");
    terminal.wait_until("the new pane left out", |screen| screen.ends_with("BROADCAST 4/5"));
    terminal.send("\x02c");
    terminal.wait_until("a tab with no broadcast", |screen| {
        screen.contains("1:sh") && !screen.contains("BROADCAST")
    });
}

#[test]
fn outside_a_cluster_the_broadcast_is_confirmed() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("\x02%\x02b");
    terminal.wait_for("Broadcast every key to 2 panes? (y/n)");
    terminal.send("n");
    terminal.wait_until("the question gone", |screen| !screen.contains("(y/n)"));
    assert_eq!(user.panes("broadcast"), [false, false]);
    terminal.send("\x02by");
    terminal.wait_for("BROADCAST 2/2");
}

#[test]
fn keys_and_pastes_are_encoded_for_each_pane_and_replies_go_to_the_asker() {
    let user = User::new();
    let sink =
        |modes: &str, file: &str| format!("stty raw -echo; printf '{modes}ready'; cat > {file}");
    user.run(&["new", "-d", "--", "sh", "-c", &sink("", "plain")]);
    user.run(&[
        "split",
        "--right",
        "--",
        "sh",
        "-c",
        &sink(r"\033[?1h\033[?2004h\033[6n", "modes"),
    ]);
    user.run(&["broadcast", "on"]);
    let terminal = user.terminal(&["attach"]);
    wait_for_count(&terminal, "ready", 2);

    terminal.send("\x1b[A\x04{[$é中]}\x1b[?62c");
    terminal.send(paste(b"\x02x"));
    terminal.send(".");
    wait_until("both sinks", || {
        user.home.read("plain").ends_with('.') && user.home.read("modes").ends_with('.')
    });
    assert_eq!(user.home.read("plain"), "\x1b[A\x04{[$é中]}\x02x.");
    assert_eq!(user.home.read("modes"), "\x1b[1;1R\x1bOA\x04{[$é中]}\x1b[200~\x02x\x1b[201~.");
}

#[test]
fn a_password_goes_to_the_hosts_that_ask_and_never_to_a_shell() {
    let user = User::new();
    let _locked = user.serve("web[1-2]", Sshd::builder().password("hunter2"));
    let _open = user.serve("web3", Sshd::builder().authorize(&user.key()));
    let terminal = user.terminal(&["cluster", "web*"]);
    user.wait_for_panes("state", &["asking", "asking", "live"]);
    assert_has(&terminal.wait_for("BROADCAST 2/3"), &["not receiving"]);

    terminal.send("hunter2\r");
    wait_for_count(&terminal, Sshd::PROMPT, 3);
    terminal.send("echo sum-$((1+2))\r");
    assert!(!wait_for_count(&terminal, "sum-3", 3).contains("hunter2"));
}

#[test]
fn send_reaches_the_members_and_names_those_it_missed() {
    let user = User::new();
    let _sshd = user.serve("web[1-2]", Sshd::builder().authorize(&user.key()));
    user.run(&["cluster", "-d", "-s", "c", "web*"]);
    user.run(&["send", "-t", "c", "--broadcast", "--enter", "echo one-$((0+1))"]);
    user.wait_in("web1", "one-1");
    user.wait_in("web2", "one-1");

    user.run(&["send", "-t", "web2", "--enter", "exit"]);
    user.wait_for_panes("state", &["live", "ended"]);
    let error = user.fail(1, &["send", "-t", "c", "--broadcast", "--enter", "echo two-$((1+1))"]);
    assert_has(&error, &["1 of 2", "web2"]);
    user.wait_in("web1", "two-2");
}

#[test]
fn a_password_for_a_login_that_has_just_failed_goes_nowhere() {
    let user = User::new();
    let _locked = user.serve("web1", Sshd::builder().password("hunter2"));
    let _open = user.serve("web2", Sshd::builder().authorize(&user.key()));
    let terminal = user.terminal(&["cluster", "web*"]);
    user.wait_for_panes("state", &["asking", "live"]);
    terminal.send("\x03");
    user.wait_for_panes("state", &["ended", "live"]);
    terminal.send("hunter2\r\x02oecho next-$((1+1))\r");
    assert!(!terminal.wait_for("next-2").contains("hunter2"));
}

#[test]
fn keys_for_a_pane_that_closes_never_fall_into_the_broadcast() {
    let user = User::new();
    let terminal = demo(&user);
    terminal.send("\x02cexit\r");
    terminal.wait_for("C-b Enter types into the broadcast");
    terminal.send("\x04\x02\recho still-$((1+1))\r");
    wait_for_count(&terminal, "still-2", 4);
}

#[test]
fn a_pane_that_joins_mid_line_waits_for_the_next() {
    let user = User::new();
    let terminal = demo(&user);
    terminal.send("\x02B\x02o: \x02h\x02Becho tail-$((1+1))\recho next-$((1+1))\r");
    assert!(!wait_for_count(&terminal, "next-2", 4).contains("tail-2"));
}

#[test]
fn the_rest_of_an_answer_reaches_no_pane() {
    let user = User::new();
    let terminal = demo(&user);
    terminal.send("echo half\x02xno\r\x02xyes\r-$((1+1))\r");
    wait_for_count(&terminal, "half-2", 3);
    terminal.send("\x02xyecho whole-$((1+1))\r");
    wait_for_count(&terminal, "whole-2", 2);
}
