use sessmux_harness::wait_until;

use super::{device, wait_for_activity, wait_until_heard};
use crate::user::{User, assert_has};

#[test]
fn a_trigger_turns_every_page_and_sees_past_a_flood() {
    let user = User::new();
    let script = "seq 300000; for page in $(seq 120); do echo $page; ask '--More--'; done; console";
    let sshd = device(&user, script);
    user.add_hosts("sw1", sshd.port(), r#"triggers = [{ on = '--More--', send = "{name}\r" }]"#);
    user.run(&["connect", "-d", "sw1"]);
    wait_until_heard(&sshd, &"--More--sw1\n".repeat(120));
}

#[test]
fn a_trigger_that_answers_itself_is_paused_until_the_user_types() {
    let user = User::new();
    let sshd = device(&user, "while :; do ask 'again? '; done");
    user.add_hosts(
        "sw1",
        sshd.port(),
        r#"triggers = [{ on = 'again\? ', send = "y\r", limit = 3 }]"#,
    );
    user.add_hosts("sw2", sshd.port(), r#"triggers = [{ on = 'again\? ', send = "y\r" }]"#);
    user.run(&["connect", "-d", "sw1"]);
    wait_for_activity(&user, "limit of 3");
    let three = "again? y\n".repeat(3);
    wait_until_heard(&sshd, &three);
    user.run(&["send", "-t", "sw1", "--enter", "n"]);
    wait_until_heard(&sshd, &format!("{three}again? n\n{three}"));
    user.run(&["connect", "-d", "sw2"]);
    wait_for_activity(&user, "seems to answer itself");
    assert!(sshd.home().read("heard").lines().count() < 60);
}

#[test]
fn a_trigger_notifies_and_runs_commands_and_macros() {
    let user = User::new();
    let sshd = device(&user, r"ask 'sw1# '; printf 'LINK \033[31mDOWN\033[m \007 e0\n'; console");
    let rules = r#"vars = { rack = "a; b" }
        macros.look.send = "show\r"
        triggers = [
            { on = 'LINK DOWN.*\n', notify = true, desktop = true },
            { on = 'DOWN', local = 'echo {var.rack} > alarm', macro = 'look' },
        ]"#;
    user.add_hosts("sw1", sshd.port(), rules);
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw1#");
    terminal.send("\r");
    terminal.wait_for("sw1: LINK DOWN  e0");
    assert_has(
        &String::from_utf8_lossy(&terminal.output()),
        &["\x1b]9;sessmux: sw1: LINK DOWN  e0\x1b\\"],
    );
    wait_until("the command", || user.home.read("alarm") == "a; b\n");
    wait_until_heard(&sshd, "sw1# \nsw1# show\n");
}

#[test]
fn no_output_can_make_a_trigger_give_a_secret_away() {
    let user = User::new();
    let sshd = device(&user, "hush 'Password: '; console");
    let rules = "macros.pw.steps = [{ secret = 'hunter2' }]\ntriggers = [{ on = 'Password:', macro = 'pw' }]";
    user.add_hosts("sw1", sshd.port(), rules);
    user.run(&["connect", "-d", "sw1"]);
    wait_for_activity(&user, "a trigger cannot play pw");
    user.run(&["macro", "-t", "sw1", "pw"]);
    wait_until_heard(&sshd, "Password: hunter2\n");
}
