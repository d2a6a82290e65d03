use sessmux_harness::{Relay, wait_until};

use super::{device, wait_for_activity, wait_until_heard};
use crate::user::{User, assert_has};

const ENABLE: &str = "login = [{ expect = '[>#] ?$', send = \"enable\\r\" }, { expect = 'Password:', secret = 'hunter2' }]";
const SECRET: &str = "{ expect = 'Password:', secret = 'hunter2', timeout = 60 }";

#[test]
fn nothing_is_sent_before_the_real_prompt() {
    let user = User::new();
    let banner = "printf '####\\n# Password: is a secret #\\nLast login: never\\n'; sleep 0.3";
    let sshd = device(&user, &format!("{banner}; ask 'sw1> '; hush 'Password: '; console"));
    user.add_hosts("sw1", sshd.port(), ENABLE);
    user.run(&["connect", "-d", "sw1"]);
    user.run(&["send", "-t", "sw1", "--enter", "show"]);
    wait_until_heard(&sshd, "sw1> enable\nPassword: hunter2\nsw1# show\n");
    user.wait_in("sw1", "never\nsw1> enable\nPassword:");
}

#[test]
fn a_banner_that_speaks_of_passwords_gets_none() {
    let user = User::new();
    let banner = r"printf 'Password: changes monthly\nWelcome\n'; sleep 0.3
        printf 'Password: expires soon\n'; sleep 0.3";
    let sshd = device(&user, &format!("{banner}; hush 'Password: '; console"));
    user.add_hosts("sw1", sshd.port(), &format!("login = [{SECRET}]"));
    user.run(&["connect", "-d", "sw1"]);
    wait_until_heard(&sshd, "Password: hunter2\n");
    assert!(!user.wait_in("sw1", "sw1#").contains("hunter2"));
}

#[test]
fn a_refused_secret_is_not_sent_again_and_the_user_takes_over() {
    let user = User::new();
    let sshd = device(&user, "hush 'Password: '; echo Denied; hush 'Password: '; console");
    user.add_hosts(
        "sw1",
        sshd.port(),
        "login = [{ expect = 'Password:', secret = 'hunter2', on_match = 1 }]",
    );
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sent only once");
    terminal.send("mine\r");
    wait_until_heard(&sshd, "Password: hunter2\nPassword: mine\n");
}

#[test]
fn a_password_prompt_after_the_login_gets_nothing() {
    let user = User::new();
    let sshd = device(&user, "ask 'sw1# '; hush 'Password: '; console");
    user.add_hosts("sw1", sshd.port(), &format!("login = [{SECRET}]"));
    user.run(&["connect", "-d", "sw1"]);
    wait_for_activity(&user, "the secret was not sent");
    user.run(&["send", "-t", "sw1", "--enter", "sudo"]);
    user.wait_in("sw1", "Password:");
    user.run(&["send", "-t", "sw1", "--enter", "mine"]);
    wait_until_heard(&sshd, "sw1# sudo\nPassword: mine\n");
}

#[test]
fn the_pane_shows_the_waiting_step_and_a_key_takes_over() {
    let user = User::new();
    let sshd = device(&user, "ask 'Ready? '; hush 'Password: '; console");
    user.add_hosts("sw1", sshd.port(), &format!("login = [{{ sleep = 0 }}, {SECRET}]"));
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("login step 2/2: waiting for /Password:/");
    terminal.send("y\r");
    terminal.wait_until("the steps to end", |screen| {
        screen.contains("Password:") && !screen.contains("step")
    });
    terminal.send("mine\r");
    wait_until_heard(&sshd, "Ready? y\nPassword: mine\n");
}

#[test]
fn a_timeout_jumps_or_else_leaves_the_session_to_the_user() {
    let user = User::new();
    let sshd = device(&user, "console");
    let steps = r#"login = [
        { expect = 'Press a key', timeout = '50ms', on_timeout = 'ready' },
        { send = "never\r" },
        { label = 'ready', expect = '# $', send = "i am {name}\r" },
        { expect = 'absent', timeout = 0.1 },
    ]"#;
    user.add_hosts("sw1", sshd.port(), steps);
    user.run(&["connect", "-d", "sw1"]);
    wait_for_activity(&user, "login step 4/4: timed out after 100ms waiting for /absent/");
    user.run(&["send", "-t", "sw1", "--enter", "show"]);
    wait_until_heard(&sshd, "sw1# i am sw1\nsw1# show\n");
}

#[test]
fn reconnecting_repeats_a_secret_only_if_it_was_accepted() {
    for (after, heard) in [("console", 2), ("hush 'Password: '", 1)] {
        let user = User::new();
        let sshd = device(&user, &format!("hush 'Password: '; echo checked; {after}"));
        let relay = Relay::to(sshd.port());
        user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
        let steps = format!("reconnect = true\nlogin = [{SECRET}, {{ expect = 'checked' }}]");
        user.add_hosts("sw1", relay.port(), &steps);
        user.run(&["connect", "-d", "sw1"]);
        user.wait_in("sw1", if heard == 2 { "checked\nsw1#" } else { "checked\nPassword:" });
        relay.cut();
        if heard == 1 {
            wait_for_activity(&user, "may have been refused");
        }
        wait_until_heard(&sshd, &"Password: hunter2\n".repeat(heard));
    }
}

#[test]
fn a_broadcast_skips_a_host_that_is_still_logging_in() {
    let user = User::new();
    let (quick, slow) = (device(&user, "console"), device(&user, "ask 'Name: '; console"));
    user.add_hosts("sw1", quick.port(), "");
    user.add_hosts("sw2", slow.port(), "login = [{ expect = 'absent', timeout = 60 }]");
    let terminal = user.terminal(&["cluster", "sw*"]);
    terminal.wait_until("both hosts", |screen| screen.contains("sw1#") && screen.contains("Name:"));
    terminal.send("reload\r");
    wait_until_heard(&quick, "sw1# reload\n");
    assert_has(&terminal.wait_for("reload"), &["BROADCAST 1/2", "waiting for /absent/"]);
    terminal.send("\x02oann\r");
    wait_until_heard(&slow, "Name: ann\n");
}

#[test]
fn closing_logs_out_first_and_finishes_no_half_typed_line() {
    let user = User::new();
    let sshd = device(&user, "console");
    user.add_hosts(
        "sw[1-2]",
        sshd.port(),
        r#"logout = [{ expect = '# $', send = "save\r" }, { expect = '# $', send = "exit\r" }]"#,
    );
    let terminal = user.terminal(&["connect", "sw*"]);
    terminal.wait_for("sw1#");
    terminal.send("reload ");
    terminal.wait_for("reload");
    terminal.send("\x02xy");
    user.wait_for_panes("host", &["sw2"]);
    user.wait_in("sw2", "sw1#");
    user.run(&["kill-server"]);
    wait_until_heard(&sshd, &"sw1# save\nsw1# exit\n".repeat(2));
}

#[test]
fn a_missed_logout_keeps_the_pane_until_it_is_closed_again() {
    let user = User::new();
    let sshd = device(&user, "ask 'sw1# '; ask 'Save? '");
    user.add_hosts(
        "sw1",
        sshd.port(),
        r#"logout = [{ send = "exit\r" }, { expect = 'Bye', timeout = 0.2 }]"#,
    );
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "sw1#");
    assert_has(&user.fail(1, &["close", "-t", "sw1"]), &["logout step 2/2", "/Bye/", "again"]);
    assert_eq!(user.panes("state"), ["live"]);
    user.run(&["close", "-t", "sw1"]);
    wait_until("the pane to close", || user.panes("id").is_empty());
}

#[test]
fn a_name_outside_the_inventory_or_another_port_gets_no_rules() {
    let user = User::new();
    let sshd = device(&user, "hush 'Password: '; console");
    user.config(&format!(
        "[defaults]\nuser = 'tester'\nlogin = [{SECRET}]\n[hosts.sw1]\naddress = '127.0.0.1'\n"
    ));
    for name in ["127.0.0.1", "sw1"] {
        user.run(&["connect", "-d", "-s", "w", &format!("{name}:{}", sshd.port())]);
    }
    for (pane, heard) in [("%0", 1), ("%1", 2)] {
        user.wait_in(pane, "Password:");
        user.run(&["send", "-t", pane, "--enter", "mine"]);
        wait_until_heard(&sshd, &"Password: mine\n".repeat(heard));
    }
}

#[test]
fn check_names_the_line_of_a_bad_rule() {
    let user = User::new();
    for (rule, parts) in [
        ("login = [{ expect = '(?=x)' }]", &["not a valid pattern", "look-around"][..]),
        ("login = [{ expect = 'a', on_match = 'stpo' }]", &["\"stop\""]),
        ("login = [{ expect = 'a', on_timeout = 2 }]", &["no step 2"]),
        ("login = [{ send = 'a', secret = 'b' }]", &["two steps"]),
        ("login = [{ expect = 'a', timeout = 'soon' }]", &["500ms"]),
        ("login = [{ send = '{var.rack}' }]", &["{var.rack}"]),
        ("login = [{ password = true }]", &["set `password`"]),
        ("login = { send = 'a' }", &["double brackets"]),
        ("triggers = [{ on = 'x*', send = 'a' }]", &["empty text"]),
        ("triggers = [{ on = 'x', macro = 'gone' }]", &["no macro"]),
        ("macros.a = { send = 'a', local = 'b' }", &["exactly one"]),
    ] {
        user.config(&format!("[hosts.sw1]\n{rule}\n"));
        assert_has(&user.fail(2, &["check"]), &[&["config.toml:2"], parts].concat());
    }
}

#[test]
fn a_refusal_that_looks_like_a_prompt_is_not_retried_on_reconnecting() {
    let user = User::new();
    let sshd = device(&user, "while :; do ask 'Enter username> '; hush 'Password: '; done");
    let relay = Relay::to(sshd.port());
    user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
    let steps = format!("login = [{{ expect = 'name> $', send = \"ann\\r\" }}, {SECRET}]");
    user.add_hosts("sw1", relay.port(), &format!("reconnect = true\n{steps}"));
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "Password:\nEnter username>");
    // Nothing shows when the prompt has lasted long enough to be judged.
    std::thread::sleep(std::time::Duration::from_millis(400));
    relay.cut();
    wait_for_activity(&user, "may have been refused");
    wait_until_heard(&sshd, "Enter username> ann\nPassword: hunter2\nEnter username> ann\n");
}

#[test]
fn a_prompt_after_a_step_that_did_not_wait_still_holds_the_secret_back() {
    for first in [r#"{ send = "\r" }"#, r#"{ send = "terminal length 0\r" }"#, "{ sleep = 0 }"] {
        let user = User::new();
        let sshd = device(&user, "console");
        user.add_hosts("sw1", sshd.port(), &format!("login = [{first}, {SECRET}]"));
        user.run(&["connect", "-d", "sw1"]);
        wait_for_activity(&user, "the secret was not sent");
    }
}
