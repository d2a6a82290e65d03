//! Copies that do not reach their end.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use sessmux_harness::{Home, Relay, Sshd, wait_until};

use super::{chmod, mode, names, pair};
use crate::user::{User, assert_has};

/// A sparse file, which no test has the time to copy.
fn endless(home: &Home) {
    File::create(home.path().join("big")).unwrap().set_len(1 << 36).unwrap();
}

/// Adds the host `far`, behind a relay.
fn far(user: &User, sshd: &Sshd) -> Relay {
    let relay = Relay::to(sshd.port());
    user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("far", relay.port(), "");
    relay
}

fn temporary_in(folder: &Path) -> Option<PathBuf> {
    names(folder).iter().find(|name| name.ends_with(".part")).map(|name| folder.join(name))
}

fn wait_for_data_in(folder: &Path) -> PathBuf {
    let has_data = |path: PathBuf| fs::metadata(path).is_ok_and(|it| it.len() > 0);
    wait_until("the copy to be under way", || temporary_in(folder).is_some_and(has_data));
    temporary_in(folder).unwrap()
}

#[test]
fn a_cut_link_leaves_the_old_file() {
    let (user, sshd) = pair();
    let relay = far(&user, &sshd);
    for (from, to, arguments) in [
        (&user.home, sshd.home(), ["cp", "big", "far:old"]),
        (sshd.home(), &user.home, ["cp", "far:big", "old"]),
    ] {
        endless(from);
        chmod(to.write("old", "old"), 0o640);
        let copy = user.command(&arguments).stderr(Stdio::piped()).spawn().unwrap();
        let temporary = wait_for_data_in(to.path());
        let mode_meanwhile = mode(&temporary);
        relay.cut();
        let output = copy.wait_with_output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), mode_meanwhile), (Some(1), 0o600));
        assert_has(&errors, &["far:"]);
        assert_eq!(temporary.exists(), errors.contains(".part may be left"), "{errors}");
        assert_eq!(to.read("old"), "old");
    }
    assert_eq!(temporary_in(user.home.path()), None);
}

#[test]
fn progress_shows_on_a_terminal_and_ctrl_c_leaves_nothing() {
    let (user, sshd) = pair();
    for (from, to, arguments) in [
        (&user.home, sshd.home(), ["cp", "big", "web1:copy"]),
        (sshd.home(), &user.home, ["cp", "web1:big", "copy"]),
    ] {
        endless(from);
        let before = names(to.path());
        let mut terminal = user.terminal(&arguments);
        assert_has(&terminal.wait_for("0/1 files"), &["64.00 GiB"]);
        wait_for_data_in(to.path());
        terminal.send("\x03");
        assert_eq!(terminal.wait_exit(), 130);
        assert_has(&terminal.screen(), &["unfinished files were removed"]);
        assert_eq!(names(to.path()), before);
    }
}

#[test]
fn a_download_over_a_dead_link_can_be_interrupted() {
    let (user, sshd) = pair();
    let relay = far(&user, &sshd);
    endless(sshd.home());
    let mut terminal = user.terminal(&["cp", "far:big", "."]);
    let temporary = wait_for_data_in(user.home.path());
    relay.pause();
    terminal.send("\x03");
    assert_eq!(terminal.wait_exit(), 130);
    assert!(!temporary.exists() && !user.home.path().join("big").exists());
    let screen = terminal.wait_for("interrupted");
    assert!(!screen.contains("/s "), "the bar is left:\n{screen}");
    assert!(terminal.termios().local_modes.contains(rustix::termios::LocalModes::ECHOCTL));
}

#[test]
fn a_server_that_fails_says_why() {
    for (subsystem, message) in [
        ("echo Welcome; cat", "startup files"),
        ("/no/such/server", "is installed"),
        ("internal-sftp -R", "web1:./file: cannot create a file in its folder: Permission denied"),
        ("internal-sftp -P write", "cannot write"),
        ("internal-sftp -P close", "cannot write"),
    ] {
        let user = User::new();
        let config = format!("Subsystem sftp {subsystem}");
        let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()).config(&config));
        let before = names(sshd.home().path());
        user.home.write("file", "text");
        assert_has(&user.fail(1, &["cp", "file", "web1:"]), &["web1:", message]);
        assert_eq!(names(sshd.home().path()), before);
    }
}

#[test]
fn a_server_without_extensions_still_gets_its_file_replaced() {
    let user = User::new();
    let config = "Subsystem sftp internal-sftp -P posix-rename,limits";
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()).config(config));
    for text in ["old".repeat(50_000), "new".into()] {
        user.home.write("file", &text);
        user.run(&["cp", "file", "web1:"]);
        assert!(sshd.home().read("file") == text);
    }
    assert!(!names(sshd.home().path()).iter().any(|name| name.starts_with(".sessmux")));
}
