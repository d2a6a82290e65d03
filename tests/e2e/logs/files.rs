use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use sessmux_harness::wait_until;

use super::{body, devices, files_in, played, wait_in_file};
use crate::user::{User, assert_has};

const READY: &str = "echo ready $SESSMUX_PANE; exec cat";

fn mode(user: &User, path: &str) -> u32 {
    fs::metadata(user.home.path().join(path)).unwrap().permissions().mode() & 0o777
}

fn old_log(user: &User, name: &str, days: u64, mode: u32) {
    let file = File::open(user.home.write(name, "old\n")).unwrap();
    file.set_permissions(Permissions::from_mode(mode)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
}

#[test]
fn files_are_private_and_values_stay_in_their_part_of_the_path() {
    let more = "vars = { a = '..', b = 'x/../y' }\nlog = '~/logs/{var.a}/{var.b}.log'";
    let user = devices("sw1", READY, more);
    user.run(&["connect", "-d", "sw1"]);
    let file = "logs/%2E./x%2F..%2Fy.log";
    wait_in_file(&user, file, "ready");
    assert_eq!(["logs", "logs/%2E.", file].map(|path| mode(&user, path)), [0o700, 0o700, 0o600]);
}

#[test]
fn panes_never_share_a_file_and_a_later_one_adds_to_it() {
    let user = devices("sw[1-2]", READY, "log = '~/logs/all.log'");
    old_log(&user, "logs/all.log", 1, 0o644);
    user.run(&["cluster", "-d", "sw*"]);
    let logs = ["logs/all.log", "logs/all~2.log"].map(|file| wait_in_file(&user, file, "ready"));
    assert!(logs[0].starts_with("old\n") && mode(&user, "logs/all.log") == 0o600);
    assert_eq!(logs.each_ref().map(|log| body(log).len()), [2, 1]);
    assert_ne!(body(&logs[0])[1], body(&logs[1])[0]);
}

#[test]
fn retention_deletes_only_this_hosts_own_old_logs() {
    let more = "log = { file = '~/logs/{name}-{date}.log', keep = 2 }\n\
                [hosts.sw2]\nlog = { file = '~/days/{date}/{name}', keep = 0, keep_for = '30d' }";
    let user = devices("sw[1-2]", READY, more);
    let kept = [
        "sw1-2020-01-09.log",
        "sw1-notes.log",
        "sw10-2020-01-01.log",
        "sw1-2020-01-01.log.gz",
        "sw1-0000-00-00.log",
        "sw1-2020-01-01~1.log",
    ];
    kept.iter().for_each(|name| old_log(&user, &format!("logs/{name}"), 45, 0o600));
    old_log(&user, "logs/sw1-2020-01-09.log", 40, 0o600);
    old_log(&user, "logs/sw1-2020-01-02.log", 50, 0o644);
    for gone in ["logs/sw1-2020-01-01.log", "logs/sw1-2020-01-01~2.log", "days/2020-01-01/sw2"] {
        old_log(&user, gone, 50, 0o600);
    }
    old_log(&user, "days/2020-01-02/sw2", 29, 0o600);
    old_log(&user, "days/2020-01-03/sw3", 50, 0o600);
    old_log(&user, "archive/sw2", 50, 0o600);
    std::os::unix::fs::symlink("../archive", user.home.path().join("days/2020-01-04")).unwrap();
    user.run(&["connect", "-d", "sw*"]);
    _ = ["sw1", "sw2"].map(|host| user.wait_in(host, "ready"));
    user.run(&["kill-server"]);
    assert_eq!(files_in(&user, "archive"), ["sw2"]);
    let logs = files_in(&user, "logs");
    assert_eq!(logs.len(), 8, "{logs:?}");
    assert_has(&logs.join(" "), &[&kept[..], &["sw1-2020-01-02.log"]].concat());
    assert_eq!(files_in(&user, "days")[..2], ["2020-01-02", "2020-01-03"]);
}

#[test]
fn a_file_that_is_deleted_is_made_again_and_says_so() {
    let user =
        devices("sw[1-2]", READY, "log = '~/logs/a.log'\n[hosts.sw2]\nlog = '~/logs/a.cast'");
    user.run(&["connect", "-d", "sw*"]);
    _ = ["logs/a.log", "logs/a.cast"].map(|file| wait_in_file(&user, file, "ready"));
    fs::rename(user.home.path().join("logs"), user.home.path().join("gone")).unwrap();
    fs::remove_dir_all(user.home.path().join("gone")).unwrap();
    for host in ["sw1", "sw2"] {
        user.run(&["send", "-t", host, "--enter", "later"]);
        user.wait_in(host, "later\nlater");
    }
    user.run(&["kill-server"]);
    for log in [user.home.read("logs/a.log"), played(&user, "logs/a.cast")] {
        assert_has(&log, &["the file was deleted", "later"]);
    }
}

#[test]
fn a_slip_in_the_command_neither_moves_a_log_nor_spoils_a_cast() {
    let user = devices("sw1", READY, "log = '~/a.cast'");
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "ready");
    assert_has(&user.fail(2, &["log", "-t", "sw1", "stop"]), &["on or off", "./stop"]);
    assert_has(&user.run(&["log", "-t", "sw1", "off"]), &["a.cast"]);
    assert_has(&user.fail(2, &["log", "-t", "sw1", "--format", "text"]), &["name another file"]);
    assert_has(&played(&user, "a.cast"), &["ready"]);
}

#[test]
fn a_full_disk_warns_and_the_session_goes_on() {
    let user = devices("sw1", READY, "log = '/dev/full'");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("LOG FAILING");
    terminal.wait_for("ready");
    terminal.send("alive\r");
    terminal.wait_for("alive\nalive");
    assert_eq!(user.panes("log_error"), ["no space left on device"]);

    // A raw log fails only at the next output, when the terminal is surely there to be told.
    user.run(&["log", "--format", "raw"]);
    terminal.wait_until("the mark to go", |screen| !screen.contains("FAILING"));
    terminal.send("x");
    terminal.wait_for("LOG FAILING");
    terminal.wait_for("no space left");
}

#[test]
fn a_folder_that_becomes_writable_gets_all_that_waited() {
    let user = devices("sw1", READY, "log = '~/logs/a.log'");
    let obstacle = user.home.write("logs", "");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("LOG FAILING");
    terminal.wait_for("ready");
    fs::remove_file(obstacle).unwrap();
    wait_in_file(&user, "logs/a.log", "ready");
    terminal.wait_until("the warning to go", |screen| !screen.contains("FAILING"));
}

#[test]
fn a_disk_that_hangs_holds_nothing_up_and_the_log_says_what_it_lost() {
    let flood = "stty raw; head -c 10000000 /dev/zero; printf flooded; exec cat";
    let user = devices("sw1", flood, "log = { file = '~/pipe', format = 'raw' }");
    let pipe = user.home.path().join("pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RUSR | rustix::fs::Mode::WUSR)
        .unwrap();
    let mut reader = BufReader::new(File::options().read(true).write(true).open(pipe).unwrap());
    user.run(&["connect", "-d", "sw1"]);
    user.wait_in("sw1", "flooded");
    user.wait_for_panes("log_error", &["the disk is too slow"]);
    let (mut written, mut gap) = (String::new(), String::new());
    reader.read_line(&mut written).unwrap();
    reader.read_line(&mut gap).unwrap();
    let lost: usize = gap.split(' ').nth(1).unwrap().parse().unwrap();
    assert_eq!(written.trim_end().len() + lost, 10_000_000 + "flooded".len(), "{gap}");
    wait_until("the log to recover", || user.panes("log_error")[0].is_null());
}

#[test]
fn check_names_what_is_wrong_with_a_log_or_a_highlight() {
    for (setting, message) in [
        ("log = '~/logs/'", "needs the name of a file"),
        ("log = '{var.rack}.log'", "{var.rack} is not defined"),
        ("log = { file = '{date}.log', keep = 3 }", "put {name} into it"),
        ("log.keep_for = 30", "an hour or more"),
        ("log.format = 'txt'", "\"text\""),
        ("highlight = 'netwrk'", "\"network\""),
        ("highlight = [{ match = '(', color = 'red' }]", "not a valid pattern"),
        (r"highlight = [{ match = '\w{900}', color = 'red' }]", "too large"),
        ("highlight = [{ match = 'a' }]", "changes nothing"),
        ("color = 'rot'", "is no colour"),
    ] {
        assert_has(&devices("sw1", "", setting).fail(2, &["check"]), &["config.toml:3", message]);
    }
    let user = devices("sw1", "", "");
    user.run(&["host", "set", "sw1", "log=~/{name}.log", "highlight=network", "color=160"]);
    user.run(&["check"]);
}
