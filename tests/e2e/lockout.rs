//! A wrong password must not reach many hosts. Failures are counted in the servers' own logs.

use sessmux_harness::{Relay, Sshd, Terminal, wait_until};

use crate::user::{PROGRAM, User, assert_has, wait_for_count};

fn serve(user: &User, names: &str, password: &str) -> Sshd {
    user.serve(names, Sshd::builder().password_without_pam(password))
}

fn failures(sshd: &Sshd) -> usize {
    sshd.log().matches("Failed ").count()
}

/// Waits until a pane is asking and shows `text`, and gives its host.
fn asking(user: &User, text: &str) -> String {
    let mut found = None;
    wait_until(&format!("a pane to ask {text:?}"), || {
        let panes = user.json(&["panes", "--json"]);
        let hosts = panes.iter().filter(|pane| pane["state"] == "asking");
        found = hosts.map(|pane| pane["host"].as_str().unwrap().to_owned()).take(8).find(|host| {
            let screen = user.run(&["capture", "--history", "-t", host]);
            screen.split_whitespace().collect::<String>().contains(&text.replace(' ', ""))
        });
        found.is_some()
    });
    found.unwrap()
}

fn answer(user: &User, question: &str, password: &str) {
    user.run(&["send", "-t", &asking(user, question), "--enter", password]);
}

/// Runs a command on a terminal that outlives it.
fn headless(user: &User, command: &str) -> Terminal {
    let script = format!("{PROGRAM} {command}; echo status $?; cat");
    user.terminal_of(&["sh", "-c", &script], 200, 100)
}

#[test]
fn a_typo_reaches_one_of_200_hosts_that_outwait_their_server() {
    let user = User::new();
    let sshd = Sshd::builder().password_without_pam("hunter2").config("MaxStartups 10:30:60");
    let sshd = user.serve("web[1-200]", sshd.config("LoginGraceTime 10"));
    user.run(&["cluster", "-d", "web*"]);
    answer(&user, "Password for tester on 200 hosts:", "typo");
    asking(&user, "That was refused by web");
    // It admits more than 60 only once it has hung up on the first.
    wait_until("the server to hang up", || sshd.log().matches("Connection from").count() > 70);
    answer(&user, "That was refused by web", "hunter2");
    let count = |state: &str| user.panes("state").iter().filter(|it| *it == state).count();
    wait_until("every login to end", || count("live") + count("ended") == 200);
    // sshd's timer also ends a login that it has only just accepted, as it would one of ssh.
    assert!(count("ended") <= 5, "{:?}", user.panes("state"));
    assert_eq!(failures(&sshd), 1);
}

#[test]
fn a_broadcast_answer_counts_once_and_serves_no_later_command() {
    let user = User::new();
    let sshd = user.serve("web[1-4]", Sshd::builder().password("hunter2"));
    let terminal = user.terminal_of(&[PROGRAM, "cluster", "web[1-3]"], 160, 50);
    wait_for_count(&terminal, "Password for tester on 3 hosts:", 3);
    user.wait_for_panes("state", &["asking"; 3]);
    terminal.send("typo\r");
    wait_for_count(&terminal, "Password for tester on 3 hosts:", 6);
    user.wait_for_panes("state", &["asking"; 3]);
    user.run(&["connect", "-d", "-s", "later", "web4"]);
    asking(&user, "tester@web4");
    terminal.send("hunter2\r");
    user.wait_for_panes("state", &["live", "live", "live", "asking"]);
    assert_eq!(failures(&sshd), 1);
}

#[test]
fn three_typos_end_every_login_and_a_retry_shares_a_question_again() {
    let user = User::new();
    let sshd = serve(&user, "web[1-5]", "hunter2");
    user.run(&["cluster", "-d", "-s", "c", "web*"]);
    for round in 1..=3 {
        wait_until("the question", || {
            user.run(&["capture", "-t", "web5"]).matches("on 5 hosts:").count() == round
        });
        user.wait_for_panes("state", &["asking"; 5]);
        user.run(&["send", "-t", "web5", "--enter", &format!("typo{round}")]);
    }
    user.wait_for_panes("state", &["ended"; 5]);
    assert_eq!(failures(&sshd), 3);
    user.run(&["reconnect", "-t", "c"]);
    user.wait_for_panes("state", &["asking"; 5]);
    user.run(&["send", "-t", "web2", "--enter", "hunter2"]);
    user.wait_for_panes("state", &["live"; 5]);
    assert_eq!(failures(&sshd), 3);
}

#[test]
fn an_odd_host_that_goes_first_is_not_sent_the_same_password_twice() {
    let user = User::new();
    let (odd, usual) = (serve(&user, "odd", "other"), serve(&user, "web[1-3]", "hunter2"));
    let terminal = headless(&user, "exec --fanout 1 odd,web* -- echo in");
    terminal.wait_for("For odd,web[1-3]; odd tries it first.");
    terminal.wait_for("on 4 hosts:");
    terminal.send("hunter2\r");
    wait_for_count(&terminal, "on 4 hosts:", 2);
    terminal.send("hunter2\r");
    terminal.wait_for("Password for tester@odd:");
    terminal.send("other\r");
    assert_eq!(terminal.wait_for("status 0").matches(": in").count(), 4);
    assert_eq!((failures(&odd), failures(&usual)), (1, 0));
}

#[test]
fn refusals_in_a_row_stop_a_password_and_the_rest_are_asked_again() {
    let user = User::new();
    let first = serve(&user, "a", "hunter2");
    let rest = Sshd::builder().password_without_pam("other").start();
    let relay = Relay::to(rest.port());
    user.append(".ssh/known_hosts", &rest.known_hosts_line_at(relay.port()));
    user.add_hosts("b[1-20]", relay.port(), "");
    relay.pause();
    user.run(&["cluster", "-d", "a,b*"]);
    asking(&user, "a tries it first");
    relay.resume();
    user.wait_for_panes("state", &["asking"; 21]);
    answer(&user, "on 21 hosts:", "hunter2");
    answer(&user, "on 20 hosts:", "other");
    user.wait_for_panes("state", &["live"; 21]);
    assert_eq!((failures(&first), failures(&rest)), (0, 3));
}

#[test]
fn a_host_that_stalls_over_the_password_makes_way() {
    let user = User::new();
    let sshd = Sshd::builder().password_without_pam("hunter2").start();
    let (first, others) = (Relay::to(sshd.port()), Relay::to(sshd.port()));
    for (names, relay) in [("web1", &first), ("web[2-3]", &others)] {
        user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
        user.add_hosts(names, relay.port(), "");
    }
    others.pause();
    user.run(&["cluster", "-d", "web*"]);
    asking(&user, "web1 tries it first");
    first.pause();
    others.resume();
    user.wait_for_panes("state", &["asking"; 3]);
    user.run(&["send", "-t", "web3", "--enter", "hunter2"]);
    user.wait_for_panes("state", &["connecting", "live", "live"]);
}

#[test]
fn a_stale_stored_password_is_refused_twice_and_then_asked_for() {
    let user = User::new();
    user.config("[defaults]\npassword = { file = '~/pw' }\n");
    user.home.write("pw", "stale");
    let sshd = serve(&user, "web[1-30]", "hunter2");
    let output = user.output(&["exec", "--json", "--fanout", "8", "web*", "--", "true"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.matches(r#""status":"auth""#).count(), 30, "{text}");
    assert_eq!(text.matches("was not tried, since web").count(), 28, "{text}");
    assert_eq!(failures(&sshd), 2);

    user.run(&["cluster", "-d", "web*"]);
    user.wait_for_panes("state", &["asking"; 30]);
    asking(&user, "The stored password was refused by web");
    answer(&user, "on 30 hosts:", "hunter2");
    user.wait_for_panes("state", &["live"; 30]);
    assert_eq!(failures(&sshd), 4);
}

#[test]
fn one_odd_host_does_not_stop_a_stored_password() {
    let user = User::new();
    user.config("[defaults]\npassword = { command = 'echo hunter2' }\n");
    let (odd, usual) = (serve(&user, "odd", "other"), serve(&user, "web[1-9]", "hunter2"));
    let error = user.fail(1, &["exec", "--fanout", "1", "odd,web*", "--", "true"]);
    assert_has(&error, &["1 of 10 failed: odd"]);
    assert_eq!((failures(&odd), failures(&usual)), (1, 0));
}

#[test]
fn cp_and_run_ask_once_and_a_scripts_own_host_asks_for_itself() {
    let user = User::new();
    let sshd = serve(&user, "web[1-4]", "hunter2");
    user.home.write("file", "text");
    let terminal = headless(&user, "cp --fanout 2 file 'web*:'");
    terminal.wait_for("on 4 hosts:");
    terminal.send("hunter2\r");
    terminal.wait_for("status 0");

    let stray = format!("tester@127.0.0.1:{}", sshd.port());
    user.home.write("s.lua", format!("if host.name == 'web4' then connect('{stray}') end"));
    let terminal = headless(&user, "run --fanout 2 s.lua 'web*'");
    terminal.wait_for("on 4 hosts:");
    terminal.send("hunter2\r");
    terminal.wait_for("127.0.0.1");
    terminal.send("hunter2\r");
    terminal.wait_for("status 0");
    assert_eq!(failures(&sshd), 0);
}

#[test]
fn declining_on_a_terminal_declines_for_the_hosts_to_come() {
    let user = User::new();
    let sshd = serve(&user, "web[1-6]", "hunter2");
    let terminal = headless(&user, "exec --fanout 2 'web*' -- true");
    terminal.wait_for("on 6 hosts:");
    terminal.send("\x04");
    assert_has(&terminal.wait_for("status 1"), &["6 of 6 failed"]);
    assert_eq!(failures(&sshd), 0);
}
