//! The harness itself, checked with the system's own shell and ssh.

use std::path::Path;

use rustix::termios::LocalModes;
use sessmux_harness::{
    Agent, Color, Home, NamedColor, Relay, Sshd, TermMode, Terminal, wait_until,
};

fn shell(home: &Home, script: &str) -> Terminal {
    Terminal::spawn(&["sh", "-c", script], &home.env(), home.path(), 80, 24)
}

/// ssh finds `~` through the user database, so each of its files is named or turned off.
fn ssh(home: &Home, port: u16, agent: &Path) -> Terminal {
    let (user, agent) = (Sshd::USER, agent.display());
    let files =
        "-F none -o IdentityFile=none -o UserKnownHostsFile=known -o GlobalKnownHostsFile=none";
    shell(home, &format!("exec ssh {files} -o IdentityAgent={agent} -p {port} {user}@127.0.0.1"))
}

#[test]
fn a_terminal_shows_text_colours_modes_and_the_status() {
    let home = Home::new();
    let mut terminal = shell(
        &home,
        r"stty -echo; printf '\033[31m中\033[mx\033[?2004h'; read a; stty size; exit 3",
    );
    terminal.wait_until("paste mode", |_| terminal.modes().contains(TermMode::BRACKETED_PASTE));
    assert_eq!(terminal.colours(0, 0).0, Color::Named(NamedColor::Red));
    assert_eq!(terminal.cursor(), (3, 0));
    assert!(!terminal.termios().local_modes.contains(LocalModes::ECHO));
    terminal.resize(50, 3);
    terminal.send("\r");
    assert_eq!(terminal.wait_exit(), 3);
    assert_eq!(terminal.screen(), "中x3 50\n\n");
}

#[test]
fn a_large_send_waits_out_a_pause_in_reading() {
    let home = Home::new();
    let mut terminal = shell(&home, "stty raw -echo; echo ready; head -c 1000000 | tee got");
    terminal.wait_for("ready");
    terminal.pause_reading();
    terminal.send(vec![0; 1_000_000]);
    assert!(terminal.output().len() < 100);
    terminal.resume_reading();
    assert_eq!(terminal.wait_exit(), 0);
    assert_eq!(home.read("got").len(), 1_000_000);
}

#[test]
fn closing_the_window_hangs_up() {
    let home = Home::new();
    let mut terminal = shell(&home, "echo ready; exec sleep 600");
    terminal.wait_for("ready");
    terminal.hang_up();
    assert_eq!(terminal.wait_exit(), 129);
}

#[test]
fn ssh_logs_in_by_agent_through_a_relay_until_it_is_cut() {
    let (home, agent) = (Home::new(), Agent::start());
    let key = home.key("id");
    agent.add(&key);
    let sshd = Sshd::builder().authorize(&key).start();
    let relay = Relay::to(sshd.port());
    home.write("known", sshd.known_hosts_line_at(relay.port()));
    let mut terminal = ssh(&home, relay.port(), &agent.socket());
    terminal.wait_for(Sshd::PROMPT);
    assert!(sshd.log().contains(&key.fingerprint()));
    terminal.send("echo here > file\r");
    wait_until("the file", || sshd.home().read("file") == "here\n");
    relay.cut();
    assert_eq!(terminal.wait_exit(), 255);
}

#[test]
fn ssh_logs_in_by_password_until_the_server_is_dropped() {
    let home = Home::new();
    let sshd = Sshd::builder().password("open sesame").start();
    home.write("known", sshd.known_hosts_line());
    let mut terminal = ssh(&home, sshd.port(), Path::new("none"));
    terminal.wait_for("Password:");
    terminal.send("open sesame\r");
    terminal.wait_for(Sshd::PROMPT);
    drop(sshd);
    assert_eq!(terminal.wait_exit(), 255);
}
