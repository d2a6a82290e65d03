use sessmux_harness::{Sshd, Terminal};

use super::Sinks;
use crate::user::{User, assert_has, wait_for_count};

/// Two of three hosts ask for a password.
fn asking() -> (Sinks, Terminal) {
    let sinks = Sinks::new(3);
    let terminal = sinks.cluster();
    (1..=2).for_each(|host| sinks.show(host, "\n[sudo] password for ann: ", "password"));
    (sinks, terminal)
}

#[test]
fn a_password_is_held_until_a_chord_sends_it_to_those_that_ask() {
    let (sinks, terminal) = asking();
    terminal.send("yes\ra\r");
    let screen =
        terminal.wait_for("KEYS HELD: web3 is at a shell; web[1-2] are at a password prompt");
    assert_has(
        &screen,
        &["C-b y  only the 2 at a password prompt", "C-b a  all 3", "C-b Escape  cancel"],
    );
    assert!(!screen.contains("yes"));
    terminal.send("\x02y");
    terminal.wait_for("Only the first line was sent");
    (1..=2).for_each(|host| sinks.show(host, "\nok$ ", "ok$"));
    terminal.send("next\r");
    sinks.wait_until_got(3, "next\r");
    sinks.finish(&["yes\rnext\r", "yes\rnext\r", "next\r"]);
}

#[test]
fn the_answer_holds_for_the_rest_of_the_line() {
    for (chord, shell) in [("\x02y", ""), ("\x02a", "hunter2\r")] {
        let (sinks, terminal) = asking();
        terminal.send("hun");
        terminal.wait_for("KEYS HELD");
        terminal.send(format!("{chord}ter2\r"));
        sinks.wait_until_got(2, "\r");
        sinks.finish(&["hunter2\r", "hunter2\r", shell]);
    }
}

#[test]
fn held_keys_can_be_dropped_and_ctrl_c_is_never_held() {
    let (sinks, terminal) = asking();
    terminal.send("hunter2\r");
    terminal.wait_for("KEYS HELD");
    terminal.send("\x02\x1b");
    terminal.wait_for("were dropped");
    assert_has(
        &sinks.user.fail(1, &["send", "-t", "all", "--broadcast", "pw"]),
        &["nothing was sent", "web3 is at a shell"],
    );
    terminal.send("again");
    terminal.wait_for("KEYS HELD");
    terminal.send("\x03");
    sinks.wait_until_got(3, "\x03");
    sinks.finish(&["\x03"; 3]);
}

#[test]
fn a_password_does_not_follow_a_prompt_that_has_gone() {
    let (sinks, terminal) = asking();
    terminal.send("hunter2\r");
    (1..=2).for_each(|host| sinks.show(host, "\ntimed out\nok$ ", "ok$"));
    terminal.wait_for("KEYS HELD");
    terminal.send("\x02y");
    terminal.wait_for("a password prompt has gone");
    sinks.finish(&[""; 3]);
}

#[test]
fn one_answer_lasts_for_a_whole_full_screen_program() {
    let sinks = Sinks::new(3);
    let terminal = sinks.cluster();
    sinks.show(1, "\x1b[?1049hvim", "vim");
    terminal.send("dd");
    terminal.wait_for("web1 is in a full-screen program");
    terminal.send("\x02y:w\rZZ");
    sinks.wait_until_got(1, "ZZ");
    sinks.show(1, "\x1b[?1049lback", "back");
    terminal.send("ls\r");
    sinks.wait_until_got(3, "ls\r");
    sinks.finish(&["dd:w\rZZls\r", "ls\r", "ls\r"]);
}

#[test]
fn a_host_that_reconnects_mid_line_sits_it_out_and_is_then_asked_about() {
    let sinks = Sinks::new(3);
    let terminal = sinks.cluster();
    terminal.send("echo ");
    sinks.wait_until_got(3, "echo ");
    sinks.user.run(&["reconnect", "-t", "web3", "--force"]);
    wait_for_count(&terminal, "Last login of web3", 2);
    terminal.send("reboot\r");
    terminal.wait_for("1 missed input");
    terminal.send("ls\r");
    terminal.wait_for("web3 is newly connected");
    terminal.send("\x02apwd\r");
    terminal.wait_until("all to be well", |screen| {
        !screen.contains("missed") && !screen.contains("HELD")
    });
    sinks.wait_until_got(3, "pwd\r");
    sinks.finish(&["echo reboot\rls\rpwd\r", "echo reboot\rls\rpwd\r", "echo ls\rpwd\r"]);
}

#[test]
fn the_guard_can_be_turned_off() {
    let (sinks, terminal) = asking();
    sinks.user.run(&["guard", "off"]);
    terminal.send("x");
    sinks.wait_until_got(3, "x");
    sinks.finish(&["x"; 3]);

    let sinks = Sinks::new(2);
    sinks.user.append(".config/sessmux/config.toml", "[cluster]\nguard = false\n");
    let terminal = sinks.cluster();
    sinks.show(1, "\nPassword: ", "Password");
    terminal.send("x");
    sinks.wait_until_got(2, "x");
}

#[test]
fn it_asks_nothing_while_all_hosts_do_the_same() {
    let user = User::new();
    let terminal = user.terminal(&["demo"]);
    wait_for_count(&terminal, "$ ", 4);
    terminal.send("read -s -p 'Password: ' pw; echo got-${#pw}; vi -u NONE -n -i NONE\r");
    wait_for_count(&terminal, "║Password:", 4);
    terminal.send("hunter2\r");
    (1..=4).for_each(|host| _ = user.wait_in(&format!("web{host}"), "~\n~"));
    terminal.send(":q\r");
    wait_for_count(&terminal, "got-7", 4);
    terminal.send("echo password: $((6*7))\r");
    wait_for_count(&terminal, "password: 42", 4);
    assert!(!String::from_utf8_lossy(&terminal.output()).contains("HELD"));
}

#[test]
fn a_held_password_does_not_follow_the_focus() {
    let (sinks, terminal) = asking();
    terminal.send("hunter2\r");
    terminal.wait_for("KEYS HELD");
    sinks.user.run(&["focus", "-t", "web3"]);
    terminal.send("\x02y");
    sinks.wait_until_got(2, "\r");
    sinks.finish(&["hunter2\r", "hunter2\r", ""]);

    let (sinks, terminal) = asking();
    terminal.send("hunter2\r");
    terminal.wait_for("KEYS HELD");
    sinks.user.run(&["member", "out", "web[1-2]"]);
    terminal.send("\x02y");
    terminal.wait_for("a password prompt has gone");
    sinks.finish(&[""; 3]);
}

#[test]
fn a_login_password_that_is_typed_at_a_live_host_is_held() {
    let user = User::new();
    let _open = user.serve("web[1-2]", Sshd::builder().authorize(&user.key()));
    let _locked = user.serve("web3", Sshd::builder().password("hunter2"));
    let terminal = user.terminal(&["cluster", "web*"]);
    user.wait_for_panes("state", &["live", "live", "asking"]);
    terminal.send("hunter2\r");
    assert_has(&terminal.wait_for("web3 is asking to log in"), &["C-b A  go to the question"]);
    terminal.send("\x02\x1b");
    terminal.wait_for("were dropped");
    // One answer lasts while the question does.
    terminal.send("echo one-$((0+1))\r\x02yecho two-$((1+1))\r");
    wait_for_count(&terminal, "two-2", 2);
    user.run(&["reconnect", "-t", "web2", "--force"]);
    user.wait_for_panes("state", &["live", "live", "asking"]);
    terminal.send("hunter2\r\x02Ahunter2\r");
    user.wait_for_panes("state", &["live"; 3]);
    assert!(!user.run(&["capture", "--history", "-t", "web1"]).contains("hunter2"));
}
