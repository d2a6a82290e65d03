//! The sizes are tiny and the time is long, so that the sizes decide and no time is asserted on.

use rustix::process::Signal;
use rustix::termios::LocalModes;
use serde_json::{Value, json};
use sessmux_harness::{Relay, Sshd, SshdBuilder, wait_until};

use crate::user::{PROGRAM, User, assert_has, signal};

const SIZE: u64 = 128 * 1024;
const SMALL: &str = "--size 128KiB --time 10h --repeats 2";

fn words(arguments: &str) -> Vec<&str> {
    ["bench"].into_iter().chain(arguments.split(' ')).chain(SMALL.split(' ')).collect()
}

fn bench(user: &User, arguments: &str) -> Value {
    serde_json::from_str(&user.run(&words(&format!("{arguments} --json")))).unwrap()
}

/// A user whose temporary files can be seen.
fn user() -> User {
    let mut user = User::new();
    let folder = user.home.path().join("tmp");
    std::fs::create_dir(&folder).unwrap();
    user.set("TMPDIR", folder.to_str().unwrap());
    user
}

fn with_host(sshd: SshdBuilder) -> (User, Sshd) {
    let user = user();
    let sshd = user.serve("web1", sshd.authorize(&user.key()));
    (user, sshd)
}

fn count_files(folder: impl AsRef<std::path::Path>) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

fn assert_rates(report: &Value, count: usize) {
    let rates = report["rates"].as_array().unwrap();
    assert_eq!(rates.len(), count, "{report:#}");
    for rate in rates {
        assert_eq!(rate["payload_bytes"], SIZE);
        assert_eq!(rate["mib_per_second"]["repeats"].as_array().unwrap().len(), 2);
        if rate["client"] == "sessmux" || cfg!(target_os = "linux") {
            let wire = rate["wire_bytes"].as_u64().unwrap();
            assert!((SIZE + 1..SIZE + SIZE / 10).contains(&wire), "{rate}");
            assert!(rate["cpu_seconds"].is_f64());
        }
    }
}

fn assert_design(report: &Value) {
    let order = report["order"].as_array().unwrap();
    assert!(!order.is_sorted_by_key(|run| run.as_u64()));
    for (index, run) in report["runs"].as_array().unwrap().iter().enumerate() {
        assert_eq!(order.iter().filter(|it| **it == index).count(), 2);
        assert_eq!(run["payload_bytes"], SIZE / 2);
        let shrinks = run["levels"][1] == "on" && run["levels"][2] == "text";
        let wire = run["wire_bytes"].as_u64().unwrap();
        assert!(if shrinks { wire < SIZE / 2 } else { wire > SIZE }, "{run}");
    }
    assert_eq!(order.len(), 32);
    for metric in ["mib_per_second", "round_trip_ms", "jitter_ms"] {
        let analysis = &report["analysis"][metric];
        let shares = column(&analysis["effects"], "share_percent");
        let shares = shares.as_array().unwrap().iter().chain([&analysis["error_share_percent"]]);
        assert!((shares.map(|it| it.as_f64().unwrap()).sum::<f64>() - 100.0).abs() < 1e-6);
        assert_eq!(analysis["effects"][4]["confounded_with"], "ABCD");
    }
}

#[test]
fn ciphers_of_the_built_in_server_are_compared_with_openssh_and_nothing_is_left() {
    let user = user();
    let report = bench(&user, "ciphers --compare-openssh");
    assert_rates(&report, 6 * 2 * 2);
    assert_eq!(report["host"], Value::Null);
    assert_has(&report["warnings"].to_string(), &["shares this machine's cores"]);
    assert_eq!(count_files(user.home.path().join("tmp")), 0);
}

#[test]
fn only_common_ciphers_are_tried_and_weak_ones_only_by_name() {
    let offer = "Ciphers aes256-ctr,aes128-gcm@openssh.com,aes128-cbc";
    let (user, sshd) = with_host(Sshd::builder().config(offer));
    let files = count_files(sshd.home().path());
    let report = bench(&user, "ciphers web1 --compare-openssh");
    assert_rates(&report, 2 * 2 * 2);
    assert_eq!(report["rates"][7]["cipher"], "aes256-ctr");
    assert_has(&report["warnings"].to_string(), &["weak", "aes128-cbc"]);
    assert_rates(&bench(&user, "ciphers web1 --ciphers aes128-cbc"), 2);
    assert!(!sshd.log().contains("no matching cipher"));
    assert_eq!(count_files(sshd.home().path()), files);

    let lacking = user.fail(2, &words("ciphers web1 --ciphers aes192-ctr"));
    assert_has(&lacking, &["aes192-ctr", "aes128-gcm, aes256-ctr, aes128-cbc"]);
}

#[test]
fn the_advised_lines_change_the_cipher() {
    let (user, _sshd) = with_host(Sshd::builder().config("Ciphers aes128-cbc,aes256-ctr"));
    let own = "Host *\n Ciphers aes128-cbc\n";
    user.home.write(".ssh/config", own);
    let report = bench(&user, "ciphers web1");
    assert_eq!(report["cipher_in_use"], "aes128-cbc");
    assert_has(report["advice"][0]["text"].as_str().unwrap(), &["weak", ".ssh/config:2"]);
    let lines = report["advice"][0]["config"].as_str().unwrap();
    user.home.write(".ssh/config", format!("{lines}\n{own}"));
    assert_has(&user.run(&["trace", "web1"]), &["cipher aes256-ctr"]);
}

#[test]
fn the_design_runs_on_both_servers_in_the_order_of_its_seed() {
    let (user, sshd) = with_host(Sshd::builder());
    let (built_in, real) =
        (bench(&user, "factorial --seed 7"), bench(&user, "factorial web1 --seed 7"));
    assert_design(&built_in);
    assert_design(&real);
    assert_eq!(built_in["order"], real["order"]);
    // The first login, the one as a jump host, and one for each cipher, compression and route.
    assert_eq!(sshd.log().matches("Accepted publickey").count(), 1 + 1 + 8);
}

#[test]
fn a_host_that_does_not_forward_needs_another_jump_host() {
    let (user, _sshd) = with_host(Sshd::builder().config("AllowTcpForwarding no"));
    assert_has(&user.fail(1, &words("factorial web1")), &["--via", "AllowTcpForwarding"]);
    let _gate = user.serve("gate", Sshd::builder().authorize(&user.key()));
    let report = bench(&user, "factorial web1 --via gate");
    assert_design(&report);
    assert_eq!(report["jump_host"], "gate");
}

#[test]
fn latency_and_scale_run_on_both_servers() {
    let (user, sshd) = with_host(Sshd::builder());
    sshd.home().write(".ssh/rc", "echo Welcome\n");
    for host in ["", " web1"] {
        let report = bench(&user, &format!("latency{host} --samples 5"));
        let delays = report["delays"].as_array().unwrap();
        assert_eq!(
            (delays.len(), &delays[1]["condition"], &delays[1]["samples"]),
            (6, &json!("idle"), &json!(10))
        );
        // Ten keys have no 95th percentile.
        assert!(delays.iter().all(|it| it["p95_ms"].is_null() && it["jitter_ms"].is_f64()));
        assert_eq!(report["points"][5]["bytes"], 32_768);
        assert!(report["fit"]["slope"].is_f64());

        let report = bench(&user, &format!("scale{host} --sessions 3"));
        let loads = report["loads"].as_array().unwrap();
        let alone = Value::from_iter(loads.iter().filter(|it| it["workers"] == 1).cloned());
        assert_eq!(column(&alone, "sessions"), json!([1, 2, 3]));
        assert_eq!(column(&alone, "payload_bytes"), json!([SIZE, SIZE, SIZE / 4 * 3]));
        assert_eq!(
            loads.last().unwrap()["workers"],
            std::thread::available_parallelism().unwrap().get()
        );
        assert_eq!(loads[0]["fairness"]["median"], 1.0);
        // Each repeat of an eighth of a MiB takes a send and a recv at least.
        assert!(
            !cfg!(target_os = "linux") || loads[0]["io_calls_per_mib"].as_f64().unwrap() >= 16.0
        );
    }
}

#[test]
fn each_table_has_a_chart_and_fits_80_columns() {
    let user = user();
    for study in ["ciphers", "latency --samples 5", "factorial", "scale --sessions 2"] {
        let text = user.run(&words(study));
        assert_has(&text, &["to the built-in server", "█", "In all,"]);
        assert!(
            text.lines().all(|line| line.chars().count() <= 80 && !line.contains('\x1b')),
            "{text}"
        );
    }
}

#[test]
fn the_host_key_and_the_password_are_asked_for_once() {
    let (user, sshd) = (user(), Sshd::builder().password_without_pam("hunter2").start());
    // The host must find itself at another port than the one that is dialled.
    let relay = Relay::to(sshd.port());
    user.add_hosts("web1", relay.port(), "");
    let script = format!("{PROGRAM} bench factorial web1 {SMALL}; echo status $?; cat");
    let terminal = user.terminal_of(&["sh", "-c", &script], 80, 60);
    terminal.wait_for("SHA256:");
    terminal.wait_for("yes");
    terminal.send("yes\r");
    terminal.wait_for("Password for tester@web1");
    terminal.send("wrong\r");
    terminal
        .wait_until("the second question", |screen| screen.matches("Password for").count() == 2);
    terminal.send("hunter2\r");
    assert_has(&terminal.wait_for("status "), &["status 0", "other pairs"]);
    assert_eq!(sshd.log().matches("Failed password").count(), 1);
    assert_eq!(sshd.log().matches("Accepted password").count(), 10);
    assert_eq!(user.home.read(".ssh/known_hosts").lines().count(), 1);
}

#[test]
fn ctrl_c_says_goodbye_to_the_host() {
    let (user, sshd) = with_host(Sshd::builder());
    let script = format!(
        "trap : INT; {PROGRAM} bench latency web1 --samples 100000 --time 10h; echo status $?; cat"
    );
    let terminal = user.terminal_of(&["sh", "-c", &script], 80, 24);
    terminal.wait_for("bare pty");
    terminal.send("\x03");
    let screen = terminal.wait_for("status 130");
    assert!(screen.contains("interrupted") && !screen.contains("bare pty"), "{screen}");
    assert!(terminal.termios().local_modes.contains(LocalModes::ECHOCTL));
    wait_until("the goodbye", || sshd.log().contains("closed by the user"));
}

#[test]
fn the_built_in_server_ends_with_a_killed_client() {
    let user = user();
    let mut client = user
        .command(&["bench", "latency", "--samples", "100000", "--time", "10h"])
        .spawn()
        .unwrap();
    let folder = user.home.path().join("tmp");
    wait_until("the server's folder", || count_files(&folder) == 1);
    signal(client.id(), Signal::KILL);
    client.wait().unwrap();
    wait_until("the folder to go", || count_files(&folder) == 0);
}

#[test]
fn errors_name_the_cause() {
    let (user, _sshd) = with_host(Sshd::builder().config("ForceCommand echo Use the menu; exit 3"));
    assert_has(
        &user.fail(1, &words("ciphers web1")),
        &["web1", "POSIX", "status 3", "Use the menu"],
    );
    for name in ["arcfour256", "blowfish-cbc", "cast128-cbc"] {
        let error = user.fail(2, &words(&format!("ciphers web1 --ciphers {name}")));
        assert_has(&error, &[name, "left OpenSSH"]);
    }
    assert_has(&user.fail(2, &["bench", "scale", "--size", "5MB"]), &["MiB"]);
    assert_has(&user.fail(2, &words("factorial --ciphers aes128-ctr")), &["two names"]);
    user.add_hosts("switch", 1, "protocol = \"telnet\"");
    assert_has(&user.fail(1, &words("latency switch")), &["needs SSH"]);
}
