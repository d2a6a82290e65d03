use sessmux_harness::{Sshd, wait_until};

use super::Sinks;
use crate::user::{User, assert_has, paste};

#[test]
fn each_member_gets_its_own_text_and_only_on_enter() {
    let sinks = Sinks::new(3);
    let terminal = sinks.cluster();
    sinks.user.run(&["member", "out", "web3"]);
    terminal.send(
        [&b"\x02e"[..], &paste("a {name}\n中\n".as_bytes()), b"b\x1b\rc\n{ask.unit}"].concat(),
    );
    assert_has(
        &terminal.wait_for("web1 gets: ‹unit›"),
        &["Send to 2 hosts: web[1-2]", "web1 gets: a web1"],
    );
    terminal.send("\x1b");
    terminal.wait_until("it to close", |screen| !screen.contains("Send to"));
    terminal.send("\x02e!\rnginx\r");
    sinks.wait_until_got(2, "!\r");
    sinks.finish(&["a web1\r中\rb\rc\rnginx!\r", "a web2\r中\rb\rc\rnginx!\r", ""]);
}

#[test]
fn clients_share_the_history_and_a_password_stays_out_of_it() {
    let sinks = Sinks::new(2);
    let first = sinks.cluster();
    first.send("\x02eone\r\x02etwo\r");
    sinks.wait_until_got(2, "two\r");
    (1..=2).for_each(|host| sinks.show(host, "\nPassword: ", "Password"));
    first.send("\x02esesame\r");
    sinks.wait_until_got(2, "sesame\r");
    let second = sinks.user.terminal(&["attach"]);
    second.wait_for("BROADCAST");
    (1..=2).for_each(|host| sinks.show(host, "\nok$ ", "ok$"));
    second.send("\x02edraft\x1b[A\x1b[A\x1b[B\x1b[B\r\x02e\x1b[A!\r");
    sinks.wait_until_got(2, "!\r");
    sinks.finish(&["one\rtwo\rsesame\rdraft\rdraft!\r"; 2]);
}

#[test]
fn a_draft_that_was_begun_at_a_password_prompt_is_masked_and_reaches_no_shell() {
    let sinks = Sinks::new(2);
    let terminal = sinks.cluster();
    (1..=2).for_each(|host| sinks.show(host, "\nPassword: ", "Password"));
    assert_has(&sinks.user.fail(1, &roll("--batch 1", "pw")), &["a password prompt shows"]);
    terminal.send("\x02esesame");
    assert!(!terminal.wait_for("> ••••••").contains("sesame"));
    (1..=2).for_each(|host| sinks.show(host, "\ntimed out\nok$ ", "ok$"));
    terminal.send("\r\r");
    terminal.wait_for("at a password prompt, which has gone");
    terminal.send("\x03\x02e\x19ls\r");
    sinks.wait_until_got(2, "\r");
    sinks.finish(&["ls\r"; 2]);
}

#[test]
fn nothing_is_sent_while_a_value_is_lacking_or_the_hosts_are_not_ready_for_it() {
    let sinks = Sinks::new(3);
    let (user, terminal) = (&sinks.user, sinks.cluster());
    user.append(".config/sessmux/config.toml", "[hosts.\"web[1-2]\"]\nvars = { rack = 'r1' }\n");
    terminal.send("\x02ego {var.rack}\r");
    assert_has(&terminal.wait_for("nothing was sent: for web3"), &["> go {var.rack}"]);
    terminal.send("\x03half\x02ego\r");
    terminal.wait_for("a line is half typed on web[1-3]");
    terminal.send("\x1b");
    terminal.wait_until("it to close", |screen| !screen.contains("Send to"));
    terminal.send("\x03");
    sinks.wait_until_got(2, "\x03");
    sinks.show(2, "\nPassword: ", "Password");
    terminal.send("\x02e\r");
    terminal.wait_for("web2 is at a password prompt");
    // A chord works while the editor stays open.
    user.run(&["member", "out", "web2"]);
    terminal.send("\x02\x02!\r");
    sinks.wait_until_got(3, "g!o\r");
    for text in ["{ask.x}", "a\tb", "\n"] {
        user.fail(2, &["compose", "-t", "web1", text]);
    }
    user.fail(2, &["compose", "-t", "web1", "--set", "x=a\nb", "{ask.x}"]);
    sinks.finish(&["half\x03g!o\r", "half\x03", "half\x03g!o\r"]);
}

#[test]
fn a_host_that_cannot_take_it_is_named() {
    let sinks = Sinks::new(2);
    let (user, _terminal) = (&sinks.user, sinks.cluster());
    user.add_hosts("down[1-2]", 1, "");
    user.run(&["add", "down*"]);
    let error =
        user.fail(1, &["compose", "-t", "all", "--broadcast", "--set", "n=7", "{ask.n}{index}"]);
    assert_has(&error, &["not sent to down[1-2], each of which is not connected"]);
    sinks.finish(&["71\r", "72\r"]);
}

/// A detached cluster of real shells. `log` appends its words to a file that they share.
fn shells(count: usize) -> (User, Sshd) {
    let user = User::new();
    let sshd = user.serve(&format!("web[1-{count}]"), Sshd::builder().authorize(&user.key()));
    sshd.home().write(".profile", "PS1='remote$ '\nlog() { echo \"$*\" >> ~/log; }\n");
    user.run(&["cluster", "-d", "-s", "all", "web*"]);
    (1..=count).for_each(|host| _ = user.wait_in(&format!("web{host}"), "remote$"));
    (user, sshd)
}

fn roll<'a>(options: &'a str, text: &'a str) -> Vec<&'a str> {
    ["compose", "-t", "web1", "--broadcast"]
        .into_iter()
        .chain(options.split(' '))
        .chain([text])
        .collect()
}

/// Takes the log, sorted.
fn take_log(sshd: &Sshd) -> String {
    let log = sshd.home().read("log");
    let mut lines = Vec::from_iter(log.lines());
    lines.sort_unstable();
    sshd.home().write("log", "");
    lines.join(",")
}

#[test]
fn a_rollout_stops_at_failures_and_skips_the_rest() {
    let (user, sshd) = shells(6);
    let text = "log {index}a\ntest {index} != 2 -a {index} != 4\nlog {index}b";
    let error = user.fail(1, &roll("--canary 1 --batch 2", text));
    assert_has(
        &error,
        &["done on 2 of 6", "web2: failed: line 2: exit status 1", "web[4-6]: skipped"],
    );
    assert_eq!(take_log(&sshd), "1a,1b,2a,3a,3b");
    let fates = ["done", "failed: line 2: exit status 1", "done", "skipped", "skipped", "skipped"];
    user.wait_for_panes("activity", &fates.map(|fate| format!("rollout: {fate}")));

    assert_has(&user.fail(1, &roll("--batch 1 --max-failures 2", text)), &["web[5-6]: skipped"]);
    assert_eq!(take_log(&sshd), "1a,1b,2a,3a,3b,4a");
    assert_has(&user.fail(1, &roll("--canary 2 --max-failures 9", text)), &["web[3-6]: skipped"]);
    assert_eq!(take_log(&sshd), "1a,1b,2a");
    assert_eq!(user.run(&roll("--canary 1", "log {index}")), "rollout: done on 6 of 6 hosts\n");
    assert_eq!(take_log(&sshd), "1,2,3,4,5,6");
    assert_has(&user.fail(1, &roll("--batch 1", "exit")), &["web1: failed: the session ended"]);
    let error = user.fail(1, &roll("--batch 1 --timeout 1", "sleep 30"));
    assert_has(&error, &["web2: failed: timed out", "web[3-6]: skipped", "not sent to web1"]);
}

#[test]
fn keys_answer_only_the_hosts_whose_turn_it_is_and_ctrl_c_stops_all() {
    let (user, sshd) = shells(5);
    let terminal = user.terminal(&["attach"]);
    terminal.wait_for("BROADCAST 5/5");
    terminal.send("\x02eprintf 'Pass%s: ' word; read word; log {index} $word\x12\t\t2\r\r");
    let screen = terminal.wait_for("Password:");
    assert_has(&screen, &["ROLLOUT 0/5", "BROADCAST 1/5"]);
    terminal.wait_for("rollout: waiting");
    // In a shell that waits, this would be a command.
    terminal.send("log leak\r");
    (2..=3).for_each(|host| _ = user.wait_in(&format!("web{host}"), "Password:"));
    terminal.wait_for("ROLLOUT 1/5  BROADCAST 2/5");
    assert_eq!(user.panes("focused"), [false, true, false, false, false]);
    assert_has(&user.fail(1, &["compose", "-t", "web5", "log no"]), &["a rollout is running"]);
    terminal.send("\x03");
    assert_has(&terminal.wait_for("web[4-5]: skipped"), &["web[2-3]: stopped", "BROADCAST 5/5"]);
    (2..=3).for_each(|host| _ = user.wait_in(&format!("web{host}"), "\nremote$\n"));
    terminal.send("log end\r");
    wait_until("the last line", || sshd.home().read("log").matches("end").count() == 5);
    assert_eq!(take_log(&sshd), "1 log leak,end,end,end,end,end");
}

#[test]
fn a_line_that_is_typed_ahead_hides_no_failure() {
    let (user, sshd) = shells(2);
    let text = "log {index}; until [ -e go ]; do sleep 0.1; done; false";
    let mut command = user.command(&roll("--canary 1", text)).spawn().unwrap();
    wait_until("the canary", || sshd.home().read("log") == "1\n");
    user.run(&["send", "-t", "web1", "--enter", "echo ahead"]);
    user.wait_in("web1", "echo ahead");
    sshd.home().write("go", "");
    assert_eq!(command.wait().unwrap().code(), Some(1));
    assert_has(&user.panes("activity")[0].to_string(), &["its status is unknown"]);
    assert_eq!(take_log(&sshd), "1");
}

#[test]
fn a_question_is_no_prompt_and_half_a_block_is_taken_back() {
    let (user, sshd) = shells(2);
    let error = user.fail(1, &roll("--canary 1", "for n in 1 2; do\nlog $n\ndone"));
    assert_has(&error, &["web1: failed: line 1: it is not a whole command"]);
    user.wait_in("web1", "\nremote$\n");
    let text = "printf 'Continue? [y/n]> '; read answer; log $answer";
    assert_has(&user.fail(1, &roll("--canary 1 --timeout 2", text)), &["web1: failed: timed out"]);
    user.run(&["send", "-t", "web1", "--enter", "y"]);
    wait_until("the answer", || sshd.home().read("log") == "y\n");
}

#[test]
fn a_host_that_is_taken_out_is_skipped_and_ctrl_c_in_the_list_stops_the_rest() {
    let (user, sshd) = shells(4);
    let terminal = user.terminal(&["attach"]);
    terminal.wait_for("BROADCAST 4/4");
    let mut command = user.command(&roll("--batch 1", "log {index}; read word")).spawn().unwrap();
    wait_until("the first", || sshd.home().read("log") == "1\n");
    user.run(&["member", "out", "web2"]);
    terminal.send("\r");
    wait_until("the next", || sshd.home().read("log") == "1\n3\n");
    terminal.send("\x02v\x03");
    command.wait().unwrap();
    let fates = ["done", "skipped", "stopped", "skipped"];
    user.wait_for_panes("activity", &fates.map(|fate| format!("rollout: {fate}")));
}

#[test]
fn held_keys_end_with_their_batch() {
    let (user, sshd) = shells(3);
    let terminal = user.terminal(&["attach"]);
    terminal.wait_for("BROADCAST 3/3");
    let wait = "until [ -e go{index} ]; do sleep 0.1; done";
    let text = format!("[ {{index}} = 1 ] && printf 'Pass%s: ' word; {wait}; echo");
    let mut command = user.command(&roll("--batch 2", &text)).spawn().unwrap();
    user.wait_in("web1", "Password:");
    terminal.send("log held\r");
    terminal.wait_for("KEYS HELD");
    // If the other host ended first, the keys would rightly go on to the prompt.
    sshd.home().write("go1", "");
    terminal.wait_for("ROLLOUT 1/3");
    (2..=3).for_each(|host| _ = sshd.home().write(format!("go{host}"), ""));
    assert!(command.wait().unwrap().success());
    assert!(!terminal.wait_for("their batch is over").contains("KEYS HELD"));
}

#[test]
fn a_rollout_ends_with_the_command_that_runs_it() {
    let (user, sshd) = shells(2);
    let mut command = user.command(&roll("--canary 1", "log {index}; read word")).spawn().unwrap();
    wait_until("the canary", || sshd.home().read("log") == "1\n");
    command.kill().and_then(|()| command.wait()).unwrap();
    user.wait_for_panes("activity", &["rollout: stopped", "rollout: skipped"]);
}

#[test]
fn a_device_is_judged_by_stop_on() {
    let (user, script) = (User::new(), include_str!("../scripts/switch.sh"));
    let sshd = user.serve("web[1-3]", Sshd::builder().authorize(&user.key()));
    sshd.home().write(".profile", format!("{script}exit\n"));
    user.run(&["cluster", "-d", "web*"]);
    assert_has(&user.fail(1, &roll("--canary 1", "a#")), &["gave no number", "`stop_on`"]);
    sshd.home().write("typed", "");
    user.append(".config/sessmux/config.toml", "stop_on = '^% Invalid'\n");
    let error = user.fail(1, &roll("--canary 1", "a#\nwrong\nb#"));
    assert_has(&error, &["web1: failed: line 2: % Invalid input", "web[2-3]: skipped"]);
    user.run(&roll("--batch 1", "{name}#"));
    assert_eq!(sshd.home().read("typed"), "a#\nwrong\nweb1#\nweb2#\nweb3#\n");
}

#[test]
fn run_rolls_out_on_hosts_and_on_panes() {
    let (user, _sshd) = shells(6);
    user.home.write("s.lua", "assert(host.name ~= 'web2' and host.name ~= 'web4')");
    for whom in ["web*", "-t web1 --broadcast"] {
        for (options, expected) in [
            ("--canary 2 --max-failures 9", "ok failed skipped skipped skipped skipped"),
            ("--canary 1 --batch 2", "ok failed ok skipped skipped skipped"),
            ("--batch 1 --max-failures 2", "ok failed ok failed skipped skipped"),
        ] {
            let line = format!("run --json s.lua {whom} {options}");
            let output = user.output(&Vec::from_iter(line.split(' ')));
            let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
            let mut reports: Vec<serde_json::Value> = reports.map(Result::unwrap).collect();
            reports.sort_by_key(|report| report["host"].to_string());
            let statuses = Vec::from_iter(reports.iter().map(|it| it["status"].as_str().unwrap()));
            assert_eq!(
                (statuses.join(" "), output.status.code()),
                (expected.into(), Some(1)),
                "{line}"
            );
        }
    }
}
