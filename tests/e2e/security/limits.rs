//! Input past the limits of docs/limits.md, with less memory than taking it in would need.

use std::fs::File;
use std::process::{Command, Output, Stdio};

use sessmux_harness::{Socket, Sshd};

use super::{CONFIG, add, words};
use crate::user::{PROGRAM, User};

use Contents::{Huge, Text};

/// Room for the largest thing that is read up to its limit, twice over.
const CAP_MIB: usize = 400;

enum Contents {
    Text(String),
    /// 8 GiB of zeros, which take no room on the disk.
    Huge,
}

/// A file, its contents, a command, and what its error must say.
type Case = (&'static str, Contents, &'static str, &'static str);

/// A server that this starts keeps the cap.
fn capped(user: &User, mebibytes: usize, line: &str) -> Output {
    let mut command = Command::new("/bin/sh");
    let script = format!("ulimit -d {} && exec \"$@\"", mebibytes << 10);
    command.args(["-c", &script, "sh", PROGRAM]).args(words(line));
    command.env_clear().envs(user.env.clone()).current_dir(user.home.path());
    // Stacks count against the cap, and there would be one for each core.
    command.env("TOKIO_WORKER_THREADS", "2").stdin(Stdio::null()).output().unwrap()
}

fn assert_refused(prepare: impl Fn(&User), cases: impl IntoIterator<Item = Case>) {
    let mut faults = Vec::new();
    for (file, contents, line, limit) in cases {
        let user = User::new();
        prepare(&user);
        match contents {
            Text(text) => user.append(file, &text),
            Huge => File::create(user.home.write(file, "")).unwrap().set_len(8 << 30).unwrap(),
        }
        let output = capped(&user, CAP_MIB, line);
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        if !matches!(output.status.code(), Some(1 | 2 | 255)) || !said.contains(limit) {
            faults.push(format!(
                "`{line}` did not refuse at {limit:?} ({}): {said:.300}",
                output.status
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn text(text: &str) -> Contents {
    Text(text.into())
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn configs_past_a_limit_are_refused() {
    let host = |line: String| Text(format!("[hosts.a]\n{line}"));
    let hops = numbered(17, |n| format!("[hosts.h{n}]\njump = 'h{}'\n", n + 1));
    let globs = numbered(1001, |n| format!("[hosts.h{n}]\n"));
    let globbing = format!("hosts {}a", numbered(1001, |n| format!("h{n}*,"))).leak();
    let workspace = |tab: &str| Text(format!("version = 1\n[[tabs]]\n{tab}"));
    let splits = nested("[{}, { layout = 'rows', panes = ", "[{}, {}]", "}]", 31);
    assert_refused(
        |_| {},
        [
            (CONFIG, Huge, "check", "16 MiB"),
            (".ssh/config", Huge, "check", "16 MiB"),
            (CONFIG, Text(format!("a = {}", nested("[", "", "]", 100_000))), "check", "80 deep"),
            (CONFIG, Text(format!("[{}a]", "a.".repeat(100_000))), "check", "80 deep"),
            (".ssh/config", text("Include config"), "check", "16 deep"),
            (CONFIG, text("[hosts.'a[1-99999]b[1-99999]']"), "check", "100000"),
            (CONFIG, text(""), "hosts a[1-999999999999]", "100000"),
            (CONFIG, Text(globs), globbing, "1000 globs"),
            (CONFIG, host(format!("address = '{}'", "a".repeat(256))), "check", "255 bytes"),
            (CONFIG, Text(hops + "[hosts.h17]"), "check", "16"),
            (CONFIG, host(format!("before = [{}]", "'a',".repeat(33))), "check", "32 commands"),
            (
                CONFIG,
                host(format!("highlight = [{}]", "{ match = 'a', color = 1 },".repeat(257))),
                "check",
                "256 rules",
            ),
            (
                CONFIG,
                host("triggers = [{ on = '(a{1000}){1000}', bell = true }]".into()),
                "check",
                "too large a pattern",
            ),
            (CONFIG, host("line_delay = 11".into()), "check", "10 seconds"),
            (CONFIG, text("[ui]\nhistory = 10_000_001"), "check", "10000000"),
            ("w.toml", Huge, "open -d ./w.toml", "16 MiB"),
            ("w.toml", workspace(&format!("panes = {splits}")), "open -d ./w.toml", "30 deep"),
            (
                "w.toml",
                workspace(&format!("panes = [{}]", "{},".repeat(10_001))),
                "open -d ./w.toml",
                "10000 panes",
            ),
        ],
    );
}

#[test]
fn config_files_are_limited_together_too() {
    let prepare = |user: &User| {
        let file = user.home.write("comment", "#".repeat(16 << 20));
        user.home.write(".config/sessmux/conf.d/.keep", "");
        for index in 0..100 {
            let link = user.home.path().join(format!(".config/sessmux/conf.d/{index}.toml"));
            std::os::unix::fs::symlink(&file, link).unwrap();
        }
    };
    assert_refused(prepare, [(CONFIG, text(""), "check", "64 MiB")]);
}

#[test]
fn imports_past_a_limit_are_refused() {
    let laughs = numbered(12, |n| format!("k{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9)));
    let groups = numbered(66, |n| format!("[g{n}:children]\ng{}\n", n + 1)) + "[g66]\nweb1";
    let attributes = format!("<VanDyke {}/>", numbered(1001, |n| format!("a{n}='' ")));
    let kinds = ["asbru", "ansible", "clusterssh", "csv", "putty", "securecrt", "mremoteng"];
    let huge = kinds.map(|kind| ("a", Huge, &*format!("import {kind} a").leak(), "128 MiB"));
    let others = [
        (
            "a.yml",
            Text(format!("a: {}", nested("[", "", "]", 100_000))),
            "import asbru a.yml",
            "100",
        ),
        ("a.json", Text(nested("{\"a\":", "1", "}", 100_000)), "import ansible a.json", "100"),
        ("a.yml", Text(format!("k0: &a0 a\n{laughs}")), "import asbru a.yml", "1,000,000 values"),
        (
            "a.xml",
            Text(nested("<a>", "", "</a>", 100_000)),
            "import mremoteng a.xml",
            "limit of 64",
        ),
        ("a.xml", Text(attributes), "import securecrt a.xml", "1000 attributes"),
        (
            "a.csv",
            Text(format!("name,address\n{}", "a,b\n".repeat(100_001))),
            "import csv a.csv",
            "100,000 rows",
        ),
        (
            "a.csv",
            Text(format!("name,address{}\na,b", ",x".repeat(1000))),
            "import csv a.csv",
            "1,000 columns",
        ),
        ("a.ini", text("a[0:99999]b[0:99999]"), "import ansible a.ini", "100000"),
        ("a.ini", Text(groups), "import ansible a.ini", "64"),
        ("clusters", text("all a{1..99999}b{1..99999}"), "import clusterssh clusters", "100,000"),
        (CONFIG, text("[sources.a]\ncommand = 'cat /dev/zero'"), "check", "128 MiB"),
    ];
    assert_refused(|_| {}, huge.into_iter().chain(others));
}

#[test]
fn secrets_and_keys_past_a_limit_are_refused() {
    let sshd = Sshd::builder().password_without_pam("hunter2").start();
    let prepare = |user: &User| {
        user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
        add(user, "[vaults.work]\npath = '~/big'\npassword = 'a'");
        user.add_hosts("file", sshd.port(), "password = { file = '~/big' }");
        user.add_hosts("command", sshd.port(), "password = { command = 'yes' }");
        user.add_hosts("vault", sshd.port(), "password = { keepass = 'a' }");
        user.add_hosts("key", sshd.port(), "identity = '~/big'");
    };
    assert_refused(
        prepare,
        [
            ("big", Huge, "exec file -- true", "64 KiB"),
            ("big", Huge, "exec command -- true", "64 KiB"),
            ("big", Huge, "exec vault -- true", "128 MiB"),
            ("big", Huge, "exec key -- true", "1 MiB"),
            (".ssh/known_hosts", Huge, "exec key -- true", "128 MiB"),
            (".ssh/config", text("UserKnownHostsFile /dev/zero"), "exec key -- true", "128 MiB"),
            (".ssh/config", text("RevokedHostKeys /dev/zero"), "exec key -- true", "128 MiB"),
        ],
    );
}

#[test]
fn commands_and_scripts_past_a_limit_are_refused() {
    let prepare = |user: &User| {
        add(user, "[hosts.here]\nprotocol = 'local'");
        add(user, "[macros.loop]\nsteps = [{ sleep = '1ms', on_match = 1 }]");
        assert!(capped(user, CAP_MIB, "new -d -s a -- cat").status.success());
    };
    let composed = format!("compose -t a {}", "a".repeat(65_537)).leak();
    let named = format!("new -d -s {}", "a".repeat(201)).leak();
    assert_refused(
        prepare,
        [
            ("big", Huge, "paste -t a big", "64 MiB"),
            ("big", Huge, "replay --text big", "16 MiB"),
            ("big", Huge, "run big", "16 MiB"),
            ("a.lua", text("string.rep('a', 3 << 29)"), "run a.lua", "1 GiB"),
            ("big", Huge, "exec --gather here -- cat big", "64 MiB"),
            (CONFIG, text(""), composed, "64 KiB"),
            (CONFIG, text(""), named, "200 characters"),
            (CONFIG, text(""), "macro -t a loop", "1000 steps"),
            (CONFIG, text(""), "bench ciphers --size 17GiB", "16GiB"),
        ],
    );
}

#[test]
fn a_copy_refuses_a_tree_that_is_too_deep() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    sshd.home().write(format!("{}file", "a/".repeat(66)), "");
    let output = capped(&user, CAP_MIB, "cp -r web1:a .");
    assert_eq!(output.status.code(), Some(1));
    assert!(super::holds(&output.stderr, "over 64 folders deep"));
}

#[test]
fn a_sequence_that_is_larger_than_memory_costs_a_pane_nothing() {
    const CAP_MIB: usize = 64;
    let (user, socket) = (User::new(), Socket::listen());
    user.add_hosts("sw", socket.port(), "protocol = 'tcp'");
    assert!(capped(&user, CAP_MIB, "connect -d sw").status.success());
    let (device, mebibyte) = (socket.accept(), "1".repeat(1 << 20));
    for (index, start) in ["\x1b]52;c;", "\x1b]2;", "\x1bP"].into_iter().enumerate() {
        device.send(start);
        (0..CAP_MIB).for_each(|_| device.send(&mebibyte));
        device.send(format!("\x1b\\alive {index}\r\n"));
        user.wait_in("sw", &format!("alive {index}"));
    }
}
