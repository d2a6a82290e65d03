use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use sessmux_harness::Sshd;

use crate::user::{User, assert_has};

const FILE: &str = ".config/sessmux/conf.d/csv-hosts.toml";
const ROWS: &str = "name,address,user,group,password\nweb1,192.0.2.1,ops,prod,h<&>é\"2\n";

#[test]
fn a_dry_run_prints_what_an_import_writes_and_a_bad_row_is_status_1() {
    let user = User::new();
    user.home.write("hosts.csv", format!("{ROWS}web2,192.0.2.02\n"));
    let dry = user.output(&["import", "csv", "hosts.csv", "--dry-run", "--secrets", "new.kdbx"]);
    assert_has(&String::from_utf8_lossy(&dry.stderr), &["Would import 1 host", "row 3"]);
    let path = |name| user.home.path().join(name);
    assert!(!path(FILE).exists() && !path("new.kdbx").exists());

    let unasked = user.fail(2, &["import", "csv", "hosts.csv", "--secrets", "new.kdbx"]);
    assert_has(&unasked, &["nothing is imported", "SESSMUX_VAULT_PASSWORD"]);
    assert!(!path(FILE).exists());

    let mut command = user.command(&["import", "CSV", "hosts.csv", "--secrets", "new.kdbx"]);
    let done = command.env("SESSMUX_VAULT_PASSWORD", "sesame").output().unwrap();
    assert_eq!([dry.status.code(), done.status.code()], [Some(1); 2]);
    assert_eq!(user.home.read(FILE).as_bytes(), dry.stdout);
    assert_eq!(user.run(&["hosts"]), "web1\n");
}

#[test]
fn the_new_vault_takes_a_password_typed_twice_and_opens_in_keepassxc() {
    let user = User::new();
    user.home.write("hosts.csv", ROWS);
    let mut terminal = user.terminal(&["import", "csv", "hosts.csv", "--secrets", "new.kdbx"]);
    for (times, last, answer) in [
        (1, "password:", "typo"),
        (1, "again:", "sesame"),
        (2, "password:", "sesame"),
        (2, "again:", "sesame"),
    ] {
        crate::user::wait_for_count(&terminal, last, times);
        terminal.send(format!("{answer}\r"));
    }
    assert!(!terminal.wait_for("Imported 1 host").contains("sesame"));
    assert_eq!(terminal.wait_exit(), 0);

    let vault = user.home.path().join("new.kdbx");
    assert_eq!(vault.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let mut show = Command::new("keepassxc-cli");
    show.args(["show", "-q", "-a", "UserName", "-a", "Password"]).arg(vault).arg("prod/web1");
    show.envs(user.home.env()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut show = show.spawn().unwrap();
    show.stdin.take().unwrap().write_all(b"sesame\n").unwrap();
    assert_eq!(show.wait_with_output().unwrap().stdout, "ops\nh<&>é\"2\n".as_bytes());
}

#[test]
fn a_terminal_gets_a_short_report_and_a_pipe_every_name() {
    let user = User::new();
    let rows = String::from_iter((0..600).map(|n| format!("r{n}u{n},192.0.2.1\n")));
    user.home.write("hosts.csv", format!("name,address\n{rows}"));
    let terminal = user.terminal(&["import", "csv", "hosts.csv"]);
    assert_has(
        &terminal.wait_for("Imported 600 hosts"),
        &["Came over:", "r0u0, r1u1", "whole lists"],
    );
    assert_has(&user.run(&["import", "csv", "hosts.csv"]), &["600 unchanged", "r599u599"]);
}

#[test]
fn a_stored_passphrase_opens_a_key_for_every_host() {
    let mut user = User::new();
    let key = user.home.key_with(".ssh/id_ed25519", "ed25519", "sesame");
    let _sshd = user.serve("web[1-3]", Sshd::builder().authorize(&key));
    user.append(".config/sessmux/config.toml", "passphrase = { env = 'KEY_PW' }\n");
    user.set("KEY_PW", "wrong");
    assert_has(&user.fail(255, &["exec", "web1", "--", "true"]), &["needs its passphrase"]);
    user.set("KEY_PW", "sesame");
    assert_eq!(user.run(&["exec", "web*", "--", "echo in"]).matches(": in\n").count(), 3);
}
