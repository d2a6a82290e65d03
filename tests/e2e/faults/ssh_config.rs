//! ssh_config leads where it leads OpenSSH, and never silently elsewhere.

use std::process::Command;

use sessmux_harness::{Sshd, wait_until};

use super::printed;
use crate::user::{User, assert_has};

/// One setting, as `ssh -G` resolves it.
fn ask_ssh(user: &User, options: &[&str], host: &str, keyword: &str) -> String {
    let mut ssh = Command::new("ssh");
    ssh.arg("-GF").arg(user.home.path().join(".ssh/config")).args(options).arg(host);
    let text = String::from_utf8(ssh.output().unwrap().stdout).unwrap();
    let value = text.lines().find_map(|line| line.strip_prefix(keyword)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("no {keyword} for {host} in {text:?}")).into()
}

fn block(name: &str, sshd: &Sshd) -> String {
    format!("Host {name}\n HostName 127.0.0.1\n Port {}\n User {}\n", sshd.port(), Sshd::USER)
}

fn start(user: &User) -> Sshd {
    let sshd = Sshd::builder().authorize(&user.key()).config("LogLevel DEBUG1").start();
    user.append(".ssh/known_hosts", &sshd.known_hosts_line());
    sshd
}

#[test]
fn a_match_that_fails_or_is_unknown_is_not_applied_and_only_connecting_runs_it() {
    let user = User::new();
    let (right, wrong) = (start(&user), start(&user));
    let astray = format!(" Port {}\n", wrong.port());
    let matches = format!("Match exec \"touch ran; false\"\n{astray}Match weather rain\n{astray}");
    user.home.write(".ssh/config", matches + &block("web1", &right) + " UseKeychain yes\n");
    user.home.write("hosts.csv", "name,address\nweb2,127.0.0.1\n");

    assert_has(&printed(&user, 0, &["check"]), &["config:1: Match exec", "config:3: "]);
    user.run(&["import", "csv", "hosts.csv"]);
    assert_eq!(user.json(&["hosts", "--json", "web1"])[0]["port"], right.port());
    assert!(!user.home.path().join("ran").exists());

    assert_eq!(user.run(&["exec", "web1", "--", "echo in"]), "in\n");
    assert!(user.home.path().join("ran").exists());
    assert!(!wrong.log().contains("Connection from"));
}

#[test]
fn each_hop_is_passed_wherever_it_is_set() {
    for (head, count) in [
        ("Host web1\n ProxyJump outer\n", 1),
        ("Host web1\n ProxyJump outer,inner\n", 2),
        ("Host * !outer !inner\n ProxyJump outer\n", 1),
    ] {
        let user = User::new();
        let [outer, inner, target] = [(); 3].map(|()| start(&user));
        let blocks = [block("web1", &target), block("outer", &outer), block("inner", &inner)];
        user.home.write(".ssh/config", head.to_owned() + &blocks.concat());
        let theirs = ask_ssh(&user, &[], "web1", "proxyjump");
        let theirs = serde_json::Value::from_iter(theirs.split(','));
        assert_eq!(user.json(&["hosts", "--json", "web1"])[0]["jump"], theirs);

        assert_eq!(user.run(&["exec", "web1", "--", "echo in"]), "in\n");
        let path = [&[&outer, &inner][..count], &[&target]].concat();
        for pair in path.windows(2) {
            let passage = format!("target 127.0.0.1 port {}", pair[1].port());
            wait_until("the hop to log the passage", || pair[0].log().contains(&passage));
        }
    }
}

#[test]
fn a_jump_that_loops_or_fails_never_becomes_a_direct_connection() {
    let user = User::new();
    let (target, locked) = (start(&user), Sshd::builder().start());
    user.append(".ssh/known_hosts", &locked.known_hosts_line());
    let route = block("web1", &target) + " ProxyJump gate\n" + &block("gate", &locked);

    user.home.write(".ssh/config", &route);
    assert_has(&user.fail(255, &["exec", "web1", "--", "true"]), &["jump host gate"]);
    user.home.write(".ssh/config", route + " ProxyJump web1\n");
    assert_has(&user.fail(2, &["exec", "web1", "--", "true"]), &["web1", "gate"]);
    assert!(!target.log().contains("Connection from"));
}

#[test]
fn a_linked_include_names_the_key_with_the_tokens_of_openssh() {
    let user = User::new();
    let key = user.home.key("key");
    let sshd = Sshd::builder().authorize(&key).start();
    user.append(".ssh/known_hosts", &sshd.known_hosts_line());
    let pattern = format!("{}/%u-%L-%C-%r-%h-%p-%n", user.home.path().display());
    let linked = user.home.write("linked", block("web1", &sshd) + " IdentityFile " + &pattern);
    let folder = user.home.path().join(".ssh/conf.d");
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(linked, folder.join("link")).unwrap();
    // ssh would look for a relative path in the real home folder.
    user.home.write(".ssh/config", format!("Include {}/*\n", folder.display()));
    // It prints this setting expanded, and IdentityFile as written.
    let option = format!("UserKnownHostsFile={pattern}");
    let expanded = ask_ssh(&user, &["-o", &option], "web1", "userknownhostsfile");

    user.home.write(".ssh/config", "Include conf.d/*\n");
    user.fail(255, &["exec", "web1", "--", "true"]);
    std::fs::rename(key.path(), expanded).unwrap();
    assert_eq!(user.run(&["exec", "web1", "--", "echo in"]), "in\n");
}
