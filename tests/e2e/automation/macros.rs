use super::{device, wait_for_activity, wait_until_heard};
use crate::user::{User, assert_has, wait_for_count};

#[test]
fn a_macro_goes_to_the_broadcast_with_each_hosts_own_values() {
    let user = User::new();
    user.config("[keys]\ng = 'macro greet'\n[macros.greet]\nconfirm = true\nsend = \"{ask.Word} {name} {var.rack}\\r\"\n");
    let devices = [(); 3].map(|()| device(&user, "console"));
    user.add_hosts("sw1", devices[0].port(), "vars.rack = 'a1'");
    user.add_hosts("sw2", devices[1].port(), "macros.greet.send = \"own {ask.Word}\\r\"");
    user.add_hosts("sw3", devices[2].port(), "");
    let terminal = user.terminal(&["cluster", "sw*"]);
    wait_for_count(&terminal, "sw1#", 3);
    let error =
        user.fail(2, &["macro", "-t", "sw1", "--broadcast", "--set", "Word=x", "-y", "greet"]);
    assert_has(&error, &["for sw3", "{var.rack}"]);

    user.run(&["member", "-t", "sw3", "out"]);
    // Answers that are typed ahead of their questions reach no host.
    terminal.send("\x02g{name}\rye");
    terminal.wait_for("Play greet on 2 panes? (yes/no) ye");
    terminal.send("s\r");
    wait_until_heard(&devices[0], "sw1# {name} sw1 a1\n");
    wait_until_heard(&devices[1], "sw1# own {name}\n");
    user.run(&["send", "-t", "sw3", "--enter", "end"]);
    wait_until_heard(&devices[2], "sw1# end\n");
}

#[test]
fn the_menu_narrows_as_one_types_and_a_cancelled_question_types_nothing() {
    let user = User::new();
    user.config(
        "[macros]\nreboot = { send = \"echo no\\r\", confirm = true }\n\
         disk-usage = { send = \"echo full-$((9*11))\\r\", description = 'How full the disks are' }\n",
    );
    let terminal = user.shell();
    terminal.send("\x02m");
    assert_has(
        &terminal.wait_for("Play a macro on sh"),
        &["disk-usage  How full", "reboot      echo no"],
    );
    terminal.send("rbt\r");
    terminal.wait_for("Play reboot on sh?");
    terminal.send("\x03");
    terminal.wait_for("cancelled");
    terminal.send("\x02mdsk\r");
    assert!(!terminal.wait_for("full-99").contains("echo no"));
    assert_eq!(user.run(&["macro"]), "disk-usage\tHow full the disks are\nreboot\techo no\n");
    assert_has(&user.fail(2, &["macro", "-t", "%0", "rebot"]), &["did you mean reboot?"]);
    assert_has(&user.fail(2, &["macro", "reboot"]), &["needs -t"]);
}

#[test]
fn steps_wait_run_local_commands_and_stop_at_a_failure_or_ctrl_c() {
    let user = User::new();
    user.config(
        r#"[macros]
        all.steps = [{ send = "echo $((6*7))\r" }, { expect = '42\n', local = "echo {ask.It}" }, { sleep = "10ms" }]
        fails.steps = [{ local = "echo oops >&2; exit 3" }, { send = "echo never\r" }]
        misses.steps = [{ send = "echo here\r" }, { expect = 'absent', timeout = 0.3 }]
        sleeps.steps = [{ sleep = "1h" }, { send = "echo never\r" }]"#,
    );
    let terminal = user.shell();
    assert_eq!(user.run(&["macro", "-t", "%0", "--set", "It=$(a; b)", "all"]), "$(a; b)\n");
    assert_has(&user.fail(1, &["macro", "-t", "%0", "fails"]), &["step 1/2", "3", "oops"]);
    assert_has(&user.fail(1, &["macro", "-t", "%0", "misses"]), &["/absent/", "| here"]);
    terminal.send("\x02msleeps\r");
    wait_for_activity(&user, "macro sleeps step 1/2");
    assert_has(&user.fail(1, &["macro", "-t", "%0", "misses"]), &["busy with macro sleeps"]);
    terminal.send("\x03");
    assert!(!terminal.wait_for("stopped by Ctrl-C").contains("never"));
}

#[test]
fn each_host_at_a_password_prompt_gets_its_own_password_and_a_shell_gets_none() {
    let user = User::new();
    let scripts =
        ["hush '[sudo] password for ann: '; console", "hush 'Password: '; console", "console"];
    let devices = scripts.map(|script| device(&user, script));
    for (index, sshd) in devices.iter().enumerate() {
        user.add_hosts(
            &format!("web{index}"),
            sshd.port(),
            "password = { command = 'echo pw-{name}' }",
        );
    }
    let terminal = user.terminal(&["cluster", "web*"]);
    terminal.wait_until("all hosts", |screen| {
        ["ann:", "Password:", "sw1#"].iter().all(|it| screen.contains(it))
    });
    terminal.send("\x02P");
    assert_has(&terminal.wait_for("done in 2 of 3 panes"), &["web2: no password prompt shows"]);
    wait_until_heard(&devices[0], "[sudo] password for ann: pw-web0\n");
    wait_until_heard(&devices[1], "Password: pw-web1\n");
    wait_for_count(&terminal, "sw1#", 3);
    terminal.send("end\r");
    wait_until_heard(&devices[2], "sw1# end\n");
}

#[test]
fn a_prompt_from_before_a_send_does_not_answer_it() {
    let user = User::new();
    user.config(
        r#"[macros.slow]
        steps = [{ send = "sleep 0.5; echo done > f\r" }, { expect = '\$ ', local = "cat f" }]"#,
    );
    let _terminal = user.shell();
    assert_eq!(user.run(&["macro", "-t", "%0", "slow"]), "done\n");
}

#[test]
fn a_local_host_has_its_stored_password_too() {
    let user = User::new();
    user.config("[hosts.here]\nprotocol = 'local'\npassword = { command = 'echo sesame' }\n");
    user.run(&["connect", "-d", "here"]);
    user.wait_in("here", crate::user::PROMPT);
    user.run(&["send", "-t", "here", "--enter", "printf 'Pass%s: ' word; read a; echo got-$a"]);
    user.wait_in("here", "Password:");
    user.run(&["send-password", "-t", "here"]);
    user.wait_in("here", "got-sesame");
}
