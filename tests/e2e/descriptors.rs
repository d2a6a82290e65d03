//! At the hard limit on open files.

use std::process::{Command, Output, Stdio};

use sessmux_harness::{Sshd, wait_until};

use crate::user::{PROGRAM, PROMPT, User, assert_has};

/// A server that this starts keeps the limit.
fn limited(user: &User, limit: usize, arguments: &[&str]) -> Output {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("ulimit -n {limit}; exec \"$@\""), "sh", PROGRAM]).args(arguments);
    command.env_clear().envs(user.env.clone()).current_dir(user.home.path());
    command.stdin(Stdio::null()).output().unwrap()
}

fn all_live(user: &User) {
    wait_until("all panes to be live", || user.panes("state").iter().all(|state| state == "live"));
}

#[test]
fn new_panes_are_refused_whole_and_the_old_ones_go_on() {
    let user = User::new();
    let _sshd = user.serve("web[1-200]", Sshd::builder().authorize(&user.key()));
    assert!(limited(&user, 128, &["new", "-d", "-s", "old"]).status.success());
    let error = user.fail(1, &["cluster", "-d", "web*"]);
    assert_has(&error, &["limit of 128 open files", "of these 200 panes", "ulimit -Hn"]);
    assert_eq!(user.json(&["ls", "--json"]).len(), 1);

    user.run(&["cluster", "-d", "-s", "some", "web[1-20]"]);
    all_live(&user);
    let tabs = (0..128).take_while(|_| user.output(&["tab", "-d", "-t", "old"]).status.success());
    assert!(tabs.count() >= 10);
    let commands: [&[&str]; 4] =
        [&["tab", "-t", "old"], &["split", "--down"], &["new", "-d"], &["demo", "-d"]];
    for command in commands {
        assert_has(&user.fail(1, command), &["limit of 128 open files"]);
    }
    all_live(&user);
    let terminal = user.terminal(&["attach", "old"]);
    terminal.wait_for(PROMPT);
    terminal.send("echo sum-$((1+2))\r");
    terminal.wait_for("sum-3");
    user.run(&["kill", "some"]);
    wait_until("room", || user.output(&["tab", "-d", "-t", "old"]).status.success());
}

#[test]
fn panes_that_have_not_dialled_yet_count() {
    let user = User::new();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    user.add_hosts("slow[1-200]", silent.local_addr().unwrap().port(), "");
    assert!(limited(&user, 256, &["cluster", "-d", "slow[1-100]"]).status.success());
    assert_has(&user.fail(1, &["cluster", "-d", "slow[101-200]"]), &["limit of 256"]);
}

#[test]
fn each_kind_of_pane_takes_what_it_is_counted_as() {
    let user = User::new();
    let sshd = user.serve("web[1-5],gate", Sshd::builder().authorize(&user.key()));
    user.add_hosts("far[1-5]", sshd.port(), "jump = ['gate']");
    user.add_hosts("piped[1-5]", sshd.port(), "");
    let bridge = "bash -c 'exec 3<>/dev/tcp/%h/%p; cat <&3 & exec cat >&3'";
    user.home.write(".ssh/config", format!("Host piped*\n ProxyCommand {bridge}\n"));
    user.append(".config/sessmux/config.toml", "[hosts.'box[1-5]']\nprotocol = 'local'\n");
    user.run(&["new", "-d"]);
    let pid = user.server_pid();
    let open = || std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
    let mut expected = open();
    let kinds: [(&[&str], usize); 5] = [
        (&["cluster", "-d", "web*"], 5),
        (&["cluster", "-d", "far*"], 1),
        (&["cluster", "-d", "piped*"], 20),
        (&["cluster", "-d", "box*"], 15),
        (&["demo", "-d", "--hosts", "5"], 15),
    ];
    for (command, cost) in kinds {
        user.run(command);
        all_live(&user);
        expected += cost;
        wait_until(&format!("{command:?} to take at most {cost}"), || open() <= expected);
    }
}

#[test]
fn exec_names_the_limit_that_its_fan_out_meets() {
    let user = User::new();
    let _sshd = user.serve("web[1-40]", Sshd::builder().authorize(&user.key()));
    user.append(".config/sessmux/config.toml", "[hosts.'box[1-40]']\nprotocol = 'local'\n");
    for hosts in ["web*", "box*"] {
        let output = limited(&user, 40, &["exec", "--json", hosts, "--", "sleep 3"]);
        let text = String::from_utf8(output.stdout).unwrap();
        let advice = "the limit of 40 open files is reached; use fewer panes or a lower --fanout";
        assert_has(&text, &[advice]);
        assert!(text.lines().all(|it| it.contains(advice) || it.contains(r#""ok""#)), "{text}");
    }
}
