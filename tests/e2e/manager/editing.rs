use super::{CONFIG, HOSTS, pick, user, wait_on};
use crate::user::{User, assert_has, paste};

#[test]
fn hosts_are_added_edited_cloned_moved_and_deleted() {
    let user = user();
    let terminal = pick(&user);
    terminal.send("\x0flab\t192.0.2.7\t99999\r");
    assert_has(&terminal.wait_for("must be a whole number"), &["192.0.2.7"]);
    assert_eq!(user.home.read(CONFIG), HOSTS);
    terminal.send("\x152222\r");
    terminal.wait_for("Saved lab in ~/.config/sessmux/config.toml");
    wait_on(&terminal, "lab");
    terminal.send("\x192\r");
    terminal.wait_for("Saved lab2");
    terminal.send("\x14test\r");
    terminal.wait_for("▾ test 1");
    terminal.send("db\x05\t\t\troot\r");
    terminal.wait_for("Saved db");
    terminal.send("\x15web2\x04no\r");
    terminal.wait_for("Nothing was done");
    terminal.send("\x04yes\r");
    terminal.wait_for("Deleted web2");
    let lab = "address = \"192.0.2.7\"\nport = 2222\n";
    let expected = HOSTS.replace("web[1-3]", "web[1,3]")
        + &format!("user = \"root\"\n\n[hosts.lab]\n{lab}\n[hosts.lab2]\n{lab}group = \"test\"\n");
    assert_eq!(user.home.read(CONFIG), expected);
}

#[test]
fn a_form_never_overwrites_what_an_editor_wrote_meanwhile() {
    let user = user();
    let terminal = pick(&user);
    terminal.send("db\x05\t\t2222");
    terminal.wait_for("2222");
    user.append(CONFIG, "port = 23\n");
    terminal.send("\r");
    assert_has(&terminal.wait_for("changed in the config meanwhile"), &["2222"]);
    assert_eq!(user.home.read(CONFIG), format!("{HOSTS}port = 23\n"));
    terminal.send("\x03");
    terminal.wait_for("Esc again");
    terminal.send("\x03\x05");
    terminal.wait_for(" 23 ");
}

#[test]
fn no_password_reaches_the_screen() {
    let user = User::new();
    let config = "[hosts.a]\npassword = 'hunter2'\nproxy = 'socks5://me:hunter2@127.0.0.1:1'\n\
                  [hosts.b]\npassword = { command = 'echo hunter2' }\n";
    user.config(config);
    let terminal = pick(&user);
    terminal.wait_for("in the config");
    terminal.send("\x05");
    terminal.wait_for("set, and not shown");
    terminal.send("\t\t23\r");
    terminal.wait_for("Saved a");
    assert_eq!(user.home.read(CONFIG), config.replace("[hosts.b]", "port = 23\n[hosts.b]"));
    terminal.send("b");
    terminal.wait_for("from a command");
    terminal.send("\x05\t\t\t\t\t\t\t");
    terminal.send(paste(b"one\ntwo"));
    terminal.wait_for("several lines");
    terminal.send("hunter3");
    terminal.wait_for("•••••••");
    terminal.send("\r");
    assert_has(&terminal.wait_for("Saved b"), &["plain text"]);
    assert_has(&user.home.read(CONFIG), &["password = \"hunter3\""]);
    assert!(!String::from_utf8_lossy(&terminal.output()).contains("hunter"));
}

#[test]
fn the_command_line_edits_with_no_server() {
    let user = User::new();
    user.run(&["host", "add", "web[1-3]", "address={name}.lan", "tags=web,eu", "port=2222"]);
    user.run(&["host", "set", "web2", "user=root", "password.env=PW"]);
    assert_has(&user.run(&["host", "remove", "web3"]), &["removed web3 in", CONFIG]);
    let expected = r#"[hosts."web[1-2]"]
address = "{name}.lan"
tags = ["web", "eu"]
port = 2222

[hosts.web2]
user = "root"
password = { env = "PW" }
"#;
    assert_eq!(user.home.read(CONFIG), expected);
    assert_has(&user.fail(2, &["host", "add", "web1"]), &["already defined"]);
    assert_has(&user.fail(2, &["host", "set", "web1", "prot=1"]), &["did you mean \"port\""]);
    assert!(!user.fail(2, &["host", "set", "web1", "hunter2"]).contains("hunter2"));
    assert_has(&user.fail(2, &["host", "remove", "web9"]), &["no host web9"]);
    assert_eq!(user.home.read(CONFIG), expected);
    assert!(!user.socket().exists());
}

#[test]
fn edits_at_the_same_time_are_all_kept() {
    let user = User::new();
    let add = |number| {
        let mut command = user.command(&["host", "add", &format!("h{number}")]);
        command.stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    for mut child in Vec::from_iter((0..8).map(add)) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(user.run(&["hosts"]).lines().count(), 8);
}
