//! `protocol = "command"`.

use super::{NOTED, add, trail, wait_for_trail};
use crate::user::{User, assert_has, wait_for_count};

#[test]
fn values_reach_a_line_and_a_list_as_text() {
    let user = User::new();
    user.config(
        r#"
        [defaults]
        protocol = "command"
        vars = { pod = "a b;$(touch hit)'" }
        [hosts.line]
        command = "printf '<%s>' {name} {var.pod} {ask.Shell}; cat"
        [hosts.list]
        command = ["printf", "<%s>", "{name}", "{var.pod}", "$HOME"]
        "#,
    );
    let terminal = user.terminal(&["connect", "line"]);
    terminal.wait_for("Shell for line:");
    terminal.send("`touch hit`\r");
    terminal.wait_for("<line><a b;$(touch hit)'><`touch hit`>");
    user.run(&["connect", "-d", "-s", "other", "list"]);
    assert_has(&user.wait_in("list", "status 0"), &["<list><a b;$(touch hit)'><$HOME>"]);
    assert!(!user.home.path().join("hit").exists());
}

#[test]
fn a_command_host_takes_login_steps_broadcasts_and_scripts_but_no_secret_variable() {
    let mut user = User::new();
    user.set("PW", "hunter2");
    user.config(
        r#"
        [hosts."pod[1-2]"]
        protocol = "command"
        command = "stty -echo; printf 'PIN [%s]: ' $PW; read pin; PS1=\"{name} ${#pin}> \" exec sh"
        login = [{ expect = 'PIN \[\]: ', secret = { env = "PW" } }, { expect = '> $' }]
        "#,
    );
    user.home.write("ask.lua", "session:sendline('echo $((6*7))') print(session:expect('42')[0])");
    assert_eq!(user.run(&["run", "ask.lua", "pod1"]), "42\n");
    let terminal = user.terminal(&["cluster", "pod*"]);
    wait_for_count(&terminal, " 7>", 2);
    terminal.wait_for("BROADCAST 2/2");
    user.run(&["send", "-t", "pod1", "--broadcast", "--enter", "echo got-$((1+1))"]);
    wait_for_count(&terminal, "got-2", 2);
}

#[test]
fn status_255_reconnects_with_the_hooks_around_each_run() {
    let user = User::new();
    add(&user, "[hosts.far]\nprotocol = 'command'\nreconnect = true");
    add(&user, &format!("command = 'test -e again || {{ touch again; exit 255; }}'\n{NOTED}"));
    user.run(&["connect", "-d", "far"]);
    user.wait_in("far", "exited with status 0");
    wait_for_trail(&user, &["up far", "down far", "up far", "down far"]);
    assert_has(&user.fail(255, &["exec", "far", "--", "true"]), &["needs SSH"]);
    assert_eq!(trail(&user).len(), 4);
}

#[test]
fn bad_settings_name_their_line_and_cause() {
    let mut user = User::new();
    user.set("PW", "hunter2");
    for (line, cause) in [
        ("protocol = 'command'", "needs something to run"),
        ("command = []", "empty command"),
        ("before = [3]", "must be a command or { run"),
        ("before = { confirm = true }", "add run ="),
        ("after = { run = 'x', confrim = true }", "\"confirm\""),
        ("after = { run = 'x', timeout = 0 }", "above zero"),
        ("after = 'x {var.nope}'", "{var.nope} is not defined"),
        ("before = 'x {env.PW}'\npassword = { env = 'PW' }", "holds a secret"),
        ("after = ['logger', '{name}']", "a command of its own"),
        ("after = ['logger', '{ask.Note}']", "a command of its own"),
        ("before = ['ping', '-c1', 'gate']", "{ run = ["),
        ("desktop.command = 'v {address}'\nprotocol = 'vnc'\njump = 'gate'", "miss the tunnel"),
        ("desktop.command = 'v {name}:{port}'\nprotocol = 'rdp'\njump = 'gate'", "miss the tunnel"),
        ("wake_timeout = 0\nmac = '02005e100001'\nwake_address = '127.0.0.1'", "above zero"),
        ("desktop.size = 'big'", "1280x800"),
        ("desktop.size = '80%'\nprotocol = 'vnc'", "no percentage"),
        ("desktop.options = '/p:hunter2'", "set `password`"),
        ("desktop.share = { 'a,b' = '~' }", "letters, digits"),
        ("desktop = { viewer = 'a', command = 'b' }", "remove one"),
    ] {
        user.config(&format!("[hosts.a]\n{line}\n"));
        let error = user.fail(2, &["check"]);
        assert_has(&error, &["config.toml:2", cause]);
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn the_keys_can_be_set_from_the_command_line_and_a_saved_workspace_runs_them() {
    let user = User::new();
    let keys = ["protocol=command", r#"command=["echo", "in {name}"]"#, "before=echo up >>trail"];
    user.run(&[&["host", "add", "pod"], &keys[..]].concat());
    user.run(&["host", "set", "pod", "after={ run = 'echo down >>trail', timeout = 5 }"]);
    user.run(&["host", "add", "pc", "protocol=rdp", "desktop.size=800x600"]);
    user.run(&["host", "set", "pc", "desktop.fullscreen=true"]);
    assert_has(&user.home.read(".config/sessmux/config.toml"), &["800x600", "fullscreen = true"]);
    user.run(&["connect", "-d", "pod"]);
    user.wait_in("pod", "in pod");
    user.run(&["save", "pods"]);
    user.run(&["kill-server"]);
    user.terminal(&["open", "pods"]).wait_for("in pod");
    wait_for_trail(&user, &["up", "down", "up", "down"]);
}
