use serde_json::json;
use sessmux_harness::wait_until;

use crate::user::{PROGRAM, PROMPT, User, assert_has};

#[test]
fn a_script_builds_a_workspace_and_reads_it_back() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "work"]);
    assert_eq!(
        user.json(&["panes", "--json"]),
        [
            json!({"id": "%0", "workspace": "work", "tab": 0, "host": null, "state": "live", "focused": true,
            "broadcast": false, "activity": null, "log": null, "log_error": null, "columns": 200, "rows": 50})
        ]
    );
    assert_eq!(user.run(&["split", "--down", "-d", "-P", "--", "cat"]), "%1\n");
    user.run(&["tab", "-d", "--", "sh", "-c", "echo \"$0\"; cat", "one $word;"]);
    assert_eq!(user.panes("focused"), [true, false, false]);
    assert_eq!(
        user.json(&["ls", "--json"]),
        [json!({"name": "work", "tabs": 2, "panes": 3, "clients": 0})]
    );
    user.wait_in("%2", "one $word;");

    user.run(&["send", "-t", "work", "--enter", "seq 100"]);
    assert!(!user.wait_in("work", "\n100\n").contains("\n1\n"));
    assert_has(&user.run(&["capture", "--history"]), &["1\n2\n3\n", "\n100\n"]);
    user.run(&["send", "-t", "%1", "--key", "C-d"]);
    user.wait_for_panes("id", &["%0", "%2"]);
}

#[test]
fn a_target_is_never_guessed() {
    let user = User::new();
    user.run(&["demo", "-d"]);
    user.run(&["demo", "-d"]);
    assert_has(&user.fail(2, &["send", "reboot"]), &["-t"]);
    assert_has(&user.fail(2, &["send", "-t", "web1", "reboot"]), &["%0", "%4"]);
    assert_has(&user.fail(1, &["send", "-t", "dmeo", "reboot"]), &["did you mean demo?"]);
    assert_has(&user.fail(2, &["send", "-t", "%0", "--key", "C-Nope"]), &["Nope"]);

    let mut elsewhere = user.command(&["send", "reboot"]);
    elsewhere.env("SESSMUX_PANE", "%0").env("SESSMUX", "1,1");
    assert_eq!(
        elsewhere.output().unwrap().status.code(),
        Some(2),
        "a pane of another server is not %0 here"
    );
}

#[test]
fn inside_a_pane_commands_act_on_it_and_attach_switches() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "other", "--", "sh", "-c", "echo over here; cat"]);
    let terminal = user.terminal(&["new", "-s", "main"]);
    terminal.wait_for(PROMPT);
    terminal.send(format!("{PROGRAM} attach\r"));
    terminal.wait_for("already inside workspace main");
    terminal.send(format!("{PROGRAM} split --down -d -- cat; {PROGRAM} attach other\r"));
    terminal.wait_for("over here");
    assert_eq!(user.panes("workspace"), ["other", "main", "main"]);
}

#[test]
fn a_failed_program_keeps_its_pane_and_a_missing_one_gets_none() {
    let user = User::new();
    user.run(&["new", "-d", "--", "sh", "-c", "echo last words; exit 3"]);
    assert_has(&user.wait_in("0", "exited with status 3"), &["last words"]);
    assert_has(&user.fail(1, &["tab", "--", "no-such-program"]), &["no-such-program"]);
    user.wait_for_panes("state", &["ended"]);
    assert_has(&user.fail(1, &["send", "-t", "0", "x"]), &["not connected"]);
}

#[test]
fn without_a_terminal_nothing_is_opened_and_no_server_stays() {
    let user = User::new();
    assert_has(&user.fail(1, &["new"]), &["terminal", "-d"]);
    wait_until("the server to end", || !user.socket().exists());
    assert_has(&user.fail(1, &["ls"]), &["no server"]);
    assert_eq!(user.run(&["panes", "--json"]), "[]\n");
}

#[test]
fn a_name_is_taken_once_and_killing_hangs_its_programs_up() {
    let user = User::new();
    user.run(&[
        "new",
        "-d",
        "-s",
        "a",
        "--",
        "sh",
        "-c",
        "trap 'echo yes > hung-up' HUP; echo ready; read x",
    ]);
    user.run(&["new", "-d", "-s", "b"]);
    assert_has(&user.fail(1, &["new", "-d", "-s", "a"]), &["already"]);
    user.wait_in("a", "ready");
    user.run(&["kill", "a"]);
    wait_until("the hang-up", || user.home.read("hung-up") == "yes\n");
    assert_eq!(user.panes("workspace"), ["b"]);
    user.run(&["kill-server"]);
    assert!(!user.socket().exists());
}

#[test]
fn clear_history_empties_one_pane_and_leaves_its_screen_and_stream_alone() {
    let user = User::new();
    // It stops in the middle of an escape sequence.
    let script = r"stty -echo; seq 200; printf 'end\033[3'; read _; echo 1mred; cat";
    for name in ["a", "b"] {
        user.run(&["new", "-d", "-s", name, "--", "sh", "-c", script]);
        user.wait_in(name, "end");
    }
    let (screen, all) =
        (user.run(&["capture", "-t", "a"]), user.run(&["capture", "-t", "b", "--history"]));
    assert!(all.starts_with("1\n2\n"));
    assert_eq!(user.run(&["clear-history", "-t", "a"]), "");
    assert_eq!(user.run(&["capture", "-t", "a", "--history"]), screen);
    assert_eq!(user.run(&["capture", "-t", "b", "--history"]), all);
    user.run(&["send", "-t", "a", "--key", "Enter"]);
    user.wait_in("a", "endred");
}
