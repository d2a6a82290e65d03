use sessmux_harness::{Sshd, Terminal};

use super::{device, wait_for_activity, wait_until_heard};
use crate::user::{User, assert_has, wait_for_count};

const ROUND: &str = "sw1# enable {name}\nPassword: hunter2\nMagic word: sesame\nSure? y\n";

fn record(user: &User) -> (Sshd, Terminal) {
    let sshd = device(
        user,
        "while :; do ask 'sw1# '; hush 'Password: '; hush 'Magic word: '; ask 'Sure? '; done",
    );
    user.add_hosts("sw1", sshd.port(), "");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw1#");
    terminal.send("\x02M");
    terminal.wait_for("REC");
    for (keys, next) in
        [("enable {name}\r", "Password:"), ("hunter2\r", "Magic word:"), ("sesame\r", "Sure?")]
    {
        terminal.send(keys);
        terminal.wait_for(next);
    }
    terminal.send("y\r");
    wait_for_count(&terminal, "sw1#", 2);
    (sshd, terminal)
}

#[test]
fn a_recorded_macro_holds_no_secret_and_plays_back() {
    let user = User::new();
    user.config("# Mine.\r\n[macros.taken]\r\nsend = 'x'   # Kept.\r\n");
    let (sshd, terminal) = record(&user);
    let before = user.home.read(".config/sessmux/config.toml");
    terminal.send("\x02M");
    terminal.wait_for("Save as macro NAME");
    terminal.send("taken\r");
    terminal.wait_for("already a macro named");
    terminal.send("go up\r");
    terminal.wait_for("2 hidden answers");
    let config = user.home.read(".config/sessmux/config.toml");
    assert!(
        config.starts_with(&before) && !config.contains("hunter2") && !config.contains("sesame"),
        "{config}"
    );

    terminal.send("\x02mgo\r");
    for (question, answer) in [("Password:", "hunter2\r"), ("Magic word:", "sesame\r")] {
        user.wait_for_panes("activity", &[question]);
        terminal.send(answer);
    }
    wait_until_heard(&sshd, &ROUND.repeat(2));
}

#[test]
fn a_recorded_script_has_the_waits_filled_in_and_runs() {
    let user = User::new();
    let (sshd, terminal) = record(&user);
    user.home.write("taken.lua", "");
    assert_has(&user.fail(1, &["record", "-t", "sw1", "--save", "taken.lua"]), &["another name"]);
    user.run(&["record", "-t", "sw1", "--save", "up.lua"]);
    let script = user.home.read("up.lua");
    assert_has(&script, &["s:expect([[Sure\\?\\s*$]])\ns:sendline(\"y\")"]);
    assert!(!script.contains("hunter2") && !script.contains("sesame"), "{script}");

    user.append(".config/sessmux/config.toml", "[macros.up]\nscript = '~/up.lua'\n");
    terminal.send("\x02mup\r");
    for (question, answer) in [("Password:", "hunter2\r"), ("Magic word:", "sesame\r")] {
        wait_for_activity(&user, question);
        terminal.send(answer);
    }
    wait_until_heard(&sshd, &ROUND.repeat(2));
}

#[test]
fn a_password_that_is_typed_ahead_of_its_prompt_is_left_out() {
    let user = User::new();
    let slow = "until [ -e go ]; do sleep 0.02; done";
    let sshd =
        device(&user, &format!("ask 'sw1# '; echo wait; {slow}; hush 'Password: '; console"));
    user.add_hosts("sw1", sshd.port(), "");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw1#");
    terminal.send("\x02Menable\r");
    terminal.wait_for("wait");
    terminal.send("hunter2\r");
    terminal.wait_for("hunter2");
    sshd.home().write("go", "");
    wait_for_count(&terminal, "sw1#", 2);
    user.run(&["record", "-t", "sw1", "--save", "up"]);
    let config = user.home.read(".config/sessmux/config.toml");
    assert!(config.contains("enable") && !config.contains("hunter2"), "{config}");
}
