//! Paced pastes into a real shell over SSH.

use sessmux_harness::Sshd;

use super::wait_for_activity;
use crate::user::{User, assert_has, paste};

#[test]
fn each_line_waits_for_the_shell_and_an_error_stops_the_rest() {
    let user = User::new();
    user.config("[defaults]\nwait_for_prompt = true\nstop_on = 'not found'\n");
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for(Sshd::PROMPT);
    let note = |word| format!("echo {word} >> {:?}\n", sshd.home().path().join("notes"));
    let lines = [
        // It would swallow a line that came early.
        "timeout --foreground 0.3 cat > /dev/null\n",
        &note("one"),
        &format!(": {} not found\n", "wraps ".repeat(20)),
        "no-such-program\n",
        &note("two"),
    ];
    user.home.write("lines", lines.concat());
    let error = user.fail(1, &["paste", "-t", "web1", "lines"]);
    assert_has(&error, &["web1: line 4 failed", "no-such-program", "goes on with line 5"]);
    assert_eq!(sshd.home().read("notes"), "one\n");
    assert_eq!(user.run(&["resume-paste", "-t", "web1"]), "web1: pasted line 5\n");

    terminal.send(paste([&note("three"), "no-such-program\n", &note("never")].concat().as_bytes()));
    wait_for_activity(&user, "line 2 failed");
    assert_eq!(sshd.home().read("notes"), "one\ntwo\nthree\n");
}
