use sessmux_harness::wait_until;

use super::Sinks;
use crate::user::{User, assert_has, paste};

#[test]
fn the_list_changes_who_gets_keys_and_none_of_its_own_reaches_a_host() {
    let sinks = Sinks::new(12);
    let terminal = sinks.cluster();
    terminal.send("\x02v");
    assert_has(
        &terminal.wait_for("12 live"),
        &["BROADCAST 12/12", "O only these", "Last login of web12"],
    );
    for host in [2, 11] {
        sinks.show(host, "\nDisk FULL\nweb$ ", "FULL");
    }
    terminal.wait_for("Disk FULL");
    terminal.send([&b"/full\raO"[..], &paste(b"reboot\r"), b"\x1b\r\x02\x02"].concat());
    assert_has(&terminal.wait_for("BROADCAST 2/12"), &["1/2 of 12", "10 out"]);
    // The focus has moved to a member, so that keys are broadcast.
    terminal.send("qone\r");
    sinks.wait_until_got(11, "one\r");
    terminal.send("\x02v/in\ra/\x15\rvO");
    terminal.wait_for("BROADCAST 10/12");
    terminal.send("g  oqtwo\r");
    sinks.wait_until_got(12, "two\r");
    let mut expected = ["two\r"; 12];
    (expected[0], expected[1], expected[10]) = ("", "one\r", "one\r");
    sinks.finish(&expected);
}

#[test]
fn a_group_opens_in_the_list_and_enter_zooms() {
    let sinks = Sinks::new(12);
    let terminal = sinks.cluster();
    (4..=5).for_each(|host| sinks.show(host, "\nodd\nweb$ ", "odd"));
    terminal.wait_for("web[4-5] (2)");
    terminal.send("\x02j\x02O");
    assert!(!terminal.wait_for("1/2 of 12").contains("web3 "));
    terminal.send("j\r");
    assert_has(&terminal.wait_for("ZOOM 11 hidden"), &["web5"]);
    terminal.send("\x02v\rx");
    sinks.wait_until_got(12, "x");
    assert_has(&terminal.screen(), &["ZOOM 11 hidden"]);
    terminal.send("\x02v");
    terminal.wait_for("[no answer for 3 s]");
    sinks.finish(&["x"; 12]);
}

#[test]
fn hosts_are_removed_after_a_question_and_added_from_the_list() {
    let sinks = Sinks::new(4);
    let terminal = sinks.cluster();
    terminal.send("\x02v  x");
    terminal.wait_for("Remove 2 hosts: web[1-2]?");
    terminal.send("no\rxyes\r");
    assert_has(&terminal.wait_for("BROADCAST 2/2"), &["0:web[3-4]"]);
    terminal.send("qone\r\x02v+web[1-3]\r");
    assert_has(&terminal.wait_for("4 live"), &["already in this tab: web3"]);
    (1..=2).for_each(|host| _ = sinks.user.wait_in(&format!("web{host}"), "$"));
    terminal.send("qtwo\r");
    sinks.wait_until_got(1, "two\r");
    sinks.finish(&["two\r", "two\r", "one\rtwo\r", "one\rtwo\r"]);
}

#[test]
fn pasted_lines_are_not_joined_into_the_name_of_another_host() {
    let sinks = Sinks::new(2);
    let terminal = sinks.cluster();
    terminal.send([&b"\x02v+"[..], &paste(b"web1\r2")].concat());
    let screen = terminal.wait_for("That is several lines; paste one");
    assert!(screen.contains("Add hosts:") && !screen.contains("web12"), "{screen}");
    terminal.send("\x03q");
    terminal.wait_until("the list to close", |screen| !screen.contains("LAST LINE"));
    sinks.finish(&["", ""]);
}

#[test]
fn a_newcomer_waits_for_the_next_line_or_for_widen() {
    let sinks = Sinks::new(3);
    let (user, terminal) = (&sinks.user, sinks.cluster());
    user.run(&["remove", "web[2-3]"]);
    terminal.send("echo ");
    sinks.wait_until_got(1, "echo ");
    user.run(&["add", "web2"]);
    user.wait_in("web2", "web2$");
    terminal.send("reboot\rboth\r\x02N");
    terminal.wait_for("NARROWED");
    user.run(&["member", "in", "web[1-2]"]);
    user.run(&["add", "web3"]);
    user.wait_in("web3", "web3$");
    user.run(&["member", "out", "web1"]);
    terminal.send("two\r\x02Wwide\r");
    sinks.wait_until_got(3, "wide\r");
    sinks.finish(&["echo reboot\rboth\r", "both\rtwo\rwide\r", "wide\r"]);
}

#[test]
fn members_are_named_as_hosts_are_and_a_typo_changes_nothing() {
    let user = User::new();
    user.add_hosts("web[1-3]", 1, "group = 'prod/eu'");
    user.add_hosts("db[1-2]", 1, "tags = ['sql']");
    user.run(&["cluster", "-d", "*"]);
    for (words, expected) in [
        ("only @prod", [false, false, true, true, true]),
        ("out web[2-9]", [false, false, true, false, false]),
        ("in %1,w*3", [false, true, true, false, true]),
        ("only @sql web2", [true, true, false, true, false]),
    ] {
        user.run(&Vec::from_iter(["member"].into_iter().chain(words.split(' '))));
        assert_eq!(user.panes("broadcast"), expected, "{words}");
    }
    for command in [&["member", "out"][..], &["remove"]] {
        let error = user.fail(2, &[command, &["db1", "wbe2"]].concat());
        assert_has(&error, &["\"wbe2\"", "db[1-2],web[1-3]"]);
    }
    assert_eq!(user.panes("broadcast"), [true, true, false, true, false]);
    user.run(&["new", "-d"]);
    user.run(&["remove", "-t", "db1", "*"]);
    assert_eq!(user.json(&["ls", "--json"]).len(), 1);
}

#[test]
fn all_that_failed_are_retried_with_their_mended_entries() {
    let sinks = Sinks::new(4);
    let (user, file) = (&sinks.user, ".config/sessmux/config.toml");
    let sound = user.home.read(file);
    user.config(&sound.replace(&format!("port = {}", sinks.sshd.port()), "port = 1"));
    let terminal = user.terminal(&["cluster", "web*"]);
    terminal.wait_for("ended");
    terminal.send("\x02vjo");
    assert_has(&terminal.wait_for("4 ended   1 out"), &["Connection refused"]);
    user.config(&sound);
    terminal.send("r");
    user.wait_for_panes("state", &["ended", "live", "ended", "ended"]);
    terminal.send("R");
    terminal.wait_for("4 live");
    assert_eq!(user.panes("broadcast"), [true, false, true, true]);
    user.run(&["reconnect", "--failed"]);
}

#[test]
fn removing_runs_the_logout_steps() {
    let sinks = Sinks::new(3);
    let logout = "logout = [{ send = \"bye {name}\\r\" }]\n";
    sinks.user.append(".config/sessmux/config.toml", logout);
    let _terminal = sinks.cluster();
    sinks.user.run(&["remove", "web[1,3]"]);
    assert_eq!(sinks.user.panes("host"), ["web2"]);
    let got = |host| sinks.sshd.home().read(format!("web{host}.sink"));
    wait_until("the steps", || [1, 2, 3].map(got) == ["bye web1\r", "", "bye web3\r"]);
}
