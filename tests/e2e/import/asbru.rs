use std::io::Write;
use std::process::{Command, Stdio};

use sessmux_harness::{Sshd, wait_until};

use crate::user::{User, assert_has};

const FILE: &str = ".config/sessmux/conf.d/asbru.toml";
const IMPORT: [&str; 5] = ["import", "asbru", ".config/asbru", "--secrets", "new.kdbx"];
const PASSWORD: &str = "sessmux-test";
/// `PASSWORD`, as Ásbrú stores it.
const STORED: &str = "53616c7465645f5f4e61bc000000000037971cfaef6ed8625b7bca08c5ea02cc";

fn connection(name: &str, port: u16, password: &str, more: &str) -> String {
    format!(
        "  uuid-{name}:
    name: {name}
    method: SSH
    ip: 127.0.0.1
    port: {port}
    auth type: userpass
    user: {}
    pass: {password}
    {more}\n",
        Sshd::USER
    )
}

/// Gives the report.
fn import(user: &User, connections: &str) -> String {
    user.home.write(".config/asbru/asbru.yml", format!("---\nenvironments:\n{connections}"));
    let output = user.command(&IMPORT).env("SESSMUX_VAULT_PASSWORD", "sesame").output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{report}");
    report
}

#[test]
fn an_imported_host_logs_in_through_its_jump_host_and_runs_its_expect_rules() {
    let user = User::new();
    let gate = Sshd::builder().password_without_pam("gate-pw").config("LogLevel DEBUG1").start();
    let target = Sshd::builder().password_without_pam(PASSWORD).start();
    user.home.write(".ssh/known_hosts", gate.known_hosts_line() + &target.known_hosts_line());
    target
        .home()
        .write("enable", "stty -echo; printf 'Key: '; read key; stty echo; echo $key >key");
    let more = format!(
        r"use proxy: 3
    jump ip: 127.0.0.1
    jump port: {}
    jump user: {}
    jump pass: gate-pw
    variables:
      - txt: enable
    expect:
      - expect: '\$ $'
        send: sh <V:0>
      - expect: 'Key:'
        hidden: 1
        send: {STORED}
      - expect: '\$ $'
        send: echo <NAME> is $((6 * 7))",
        gate.port(),
        Sshd::USER
    );
    let report = import(&user, &connection("web1", target.port(), STORED, &more));
    let written = report + &user.home.read(FILE);
    assert!(!written.contains(PASSWORD) && !written.contains("gate-pw"), "{written}");

    let mut show = Command::new("keepassxc-cli");
    show.args(["show", "-q", "-a", "Password", "new.kdbx", "web1"]).current_dir(user.home.path());
    show.envs(user.home.env()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut show = show.spawn().unwrap();
    show.stdin.take().unwrap().write_all(b"sesame\n").unwrap();
    assert_eq!(show.wait_with_output().unwrap().stdout, format!("{PASSWORD}\n").as_bytes());

    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for("Password of vault new:");
    terminal.send("sesame\r");
    assert!(!terminal.wait_for("web1 is 42").contains(PASSWORD));
    assert_eq!(target.home().read("key"), format!("{PASSWORD}\n"));
    let passage = format!("target 127.0.0.1 port {}", target.port());
    wait_until("the jump host to log the passage", || gate.log().contains(&passage));
}

#[test]
fn thirty_connections_with_two_faults_import_twice_with_two_warnings() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
    let config = "# Mine\n[hosts.nas]\naddress = '192.0.2.7'\n";
    user.config(config);
    let logs = "save session logs: 1\n    session logs folder: /home/somebody-else/logs";
    let connections = String::from_iter((1..=30).map(|n| {
        let password = if n == 2 { &STORED[..STORED.len() - 16] } else { STORED };
        connection(&format!("web{n}"), sshd.port(), password, if n == 3 { logs } else { "" })
    }));
    let warnings = "Changed:
  web3: the log folder /home/somebody-else/logs is in another user's home, so its logs go to \
        ~/.local/state/sessmux/logs
Left out:
  web2: its password, as it cannot be decoded; it is asked for
Imported 30 hosts";
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let report = words(&import(&user, &connections));
    assert_has(&report, &["30 new", "29 passwords", &words(warnings)]);

    let written = user.home.read(FILE);
    assert_has(&import(&user, &connections), &["30 unchanged"]);
    assert_eq!(user.home.read(FILE), written);
    assert_eq!(user.home.read(".config/sessmux/config.toml"), config);
    assert_eq!(user.run(&["hosts"]).lines().count(), 31);

    user.run(&["connect", "-d", "web3"]);
    user.wait_in("web3", Sshd::PROMPT);
    assert_has(user.panes("log")[0].as_str().unwrap(), &[".local/state/sessmux/logs/web3-"]);
}
