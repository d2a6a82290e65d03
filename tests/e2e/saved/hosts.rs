use sessmux_harness::{Relay, Sshd, wait_until};

use super::{file, outline, write};
use crate::user::{User, assert_has, wait_for_count};

#[test]
fn a_cluster_comes_back_with_who_was_out_still_out() {
    let user = User::new();
    let sshd = user.serve("web[1-4]", Sshd::builder().authorize(&user.key()));
    let address = format!("{}@127.0.0.1:{}", Sshd::USER, sshd.port());
    user.run(&["cluster", "-d", "-s", "prod", "web*", &address]);
    user.run(&["member", "out", "web3"]);
    user.run(&["save"]);
    let before = outline(&user, "prod");
    assert_has(&user.home.read(file("prod")), &[&format!("\"ssh://{address}\""), "\"web[1-2]\""]);
    user.run(&["kill-server"]);

    user.run(&["open", "-d", "prod"]);
    assert_eq!(outline(&user, "prod"), before);
    let terminal = user.terminal_of(&[crate::user::PROGRAM, "attach"], 200, 50);
    wait_for_count(&terminal, Sshd::PROMPT, 5);
    terminal.send("echo got-$((1+1))\r");
    assert_has(&wait_for_count(&terminal, "got-2", 4), &["BROADCAST 4/5"]);
    assert!(!user.run(&["capture", "-t", "web3"]).contains("got"));
}

#[test]
fn a_name_that_has_left_the_inventory_is_not_dialled_as_an_address() {
    let user = User::new();
    let sshd = user.serve("localhost", Sshd::builder().authorize(&user.key()));
    user.run(&["connect", "-d", "-s", "one", "localhost"]);
    user.run(&["save"]);
    user.run(&["kill-server"]);

    let elsewhere = Relay::to(sshd.port());
    user.config(&format!("[defaults]\nport = {}\n", elsewhere.port()));
    assert_has(&user.fail(2, &["open", "-d", "one"]), &["one.toml:", "not in the inventory"]);

    // Nor is an address taken for the host that has been given its name since.
    write(&user, "two", "[[tabs]]\nhost = 'ssh://localhost'");
    user.add_hosts("localhost", elsewhere.port(), "");
    assert_has(&user.fail(2, &["open", "-d", "two"]), &["now names 127.0.0.1"]);
    assert_eq!(elsewhere.connections(), 0);
}

#[test]
fn hosts_of_one_name_from_two_configs_stay_apart() {
    let user = User::new();
    let [lab, real] = [(); 2].map(|()| Sshd::builder().authorize(&user.key()).start());
    user.home.write(".ssh/known_hosts", lab.known_hosts_line() + &real.known_hosts_line());
    user.add_hosts("web1", lab.port(), "");
    user.home.write("lab.toml", user.home.read(".config/sessmux/config.toml"));
    user.config("");
    user.add_hosts("web1", real.port(), "");
    user.run(&["--config", "lab.toml", "connect", "-d", "-s", "both", "web1"]);
    user.run(&["tab", "web1"]);
    user.run(&["save"]);
    user.run(&["kill-server"]);

    user.run(&["open", "-d", "both"]);
    for (pane, sshd) in [("%0", &lab), ("%1", &real)] {
        user.run(&["send", "-t", pane, "--enter", &format!("echo {pane} > mark")]);
        wait_until("the mark", || sshd.home().read("mark").trim() == pane);
    }
}

#[test]
fn a_command_on_a_host_runs_again_on_reconnecting_with_either_client() {
    for client in ["native", "openssh"] {
        let user = User::new();
        let key = user.key();
        let sshd = Sshd::builder().authorize(&key).start();
        let known = user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
        // The system's ssh takes no notice of $HOME.
        let ssh = format!(
            "#!/bin/sh\nexec /usr/bin/ssh -F /dev/null -i {} -o UserKnownHostsFile={} \"$@\"\n",
            key.path().display(),
            known.display()
        );
        let ssh = user.home.write("bin/ssh", ssh);
        let runnable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(&ssh, runnable).unwrap();
        let mut user = user;
        user.set("PATH", &format!("{}:/usr/bin:/bin", ssh.parent().unwrap().display()));
        user.add_hosts("web1", sshd.port(), &format!("client = '{client}'"));
        write(&user, "job", "[[tabs]]\nhost = 'web1'\ncommand = 'test -t 0 && echo >> runs'");
        user.run(&["open", "-d", "job"]);
        user.wait_for_panes("state", &["ended"]);
        user.run(&["reconnect"]);
        wait_until("the second run", || sshd.home().read("runs") == "\n\n");
    }
}

#[test]
fn no_secret_is_written() {
    let mut user = User::new();
    user.set("DB_SECRET", "marker-env");
    let sshd = Sshd::builder().password("marker-plain").start();
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
    user.add_hosts("web1", sshd.port(), "password = 'marker-plain'");
    user.add_hosts("db1", 1, "password = { env = 'DB_SECRET' }");
    user.run(&["connect", "-d", "-s", "work", "web1"]);
    for word in ["xmarker-env", "marker-plain", "--token=marker-option", "harmless"] {
        user.run(&["tab", "--", "sh", "-c", "cat", word]);
    }
    let warnings = String::from_utf8(user.output(&["save"]).stderr).unwrap();
    assert_eq!(warnings.matches("seems to hold a secret").count(), 3);
    let live = user.socket().with_added_extension("layouts").join("live.toml");
    wait_until("the layout", || {
        user.home.read(live.strip_prefix(user.home.path()).unwrap()).contains("harmless")
    });
    for text in [user.home.read(file("work")), std::fs::read_to_string(live).unwrap(), warnings] {
        assert!(!text.contains("marker"), "{text}");
    }
    user.run(&["open", "-d", "-s", "again", "work"]);
}

#[test]
fn every_way_to_name_a_host_reopens_as_the_same() {
    let user = User::new();
    user.add_hosts("web1", 1, "");
    user.append(".config/sessmux/config.toml", "[hosts.here]\nprotocol = 'local'\n");
    user.home.write(".ssh/config", "Host alias\nHostName 127.0.0.1\nPort 1\n");
    let names =
        ["here", "alias", "me@web1", "web1:2", "ssh://web1:3", "[::1]:1", "a%b@c@127.0.0.1:1"];
    // Enough of them to make the name of the tab very long.
    let more = Vec::from_iter(('a'..='z').map(|user| format!("{user}@127.0.0.1:1")));
    user.run(&[&["cluster", "-d", "-s", "all", &more.join(",")], &names[..]].concat());
    user.run(&["save"]);
    user.run(&["open", "-d", "-s", "again", "all"]);
    assert_eq!(outline(&user, "again"), outline(&user, "all"));
    assert_has(&user.home.read(file("all")), &["\"web1:3\"", "\"alias\"", "ssh://a%25b@c@127"]);
}

#[test]
fn saving_warns_of_each_host_that_has_left_the_inventory() {
    let user = User::new();
    user.add_hosts("web[1-3]", 1, "");
    user.run(&["connect", "-d", "-s", "work", "web*"]);
    let save = || {
        let output = user.output(&["save"]);
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(save(), "");

    user.config("");
    user.add_hosts("web2", 1, "");
    let warnings = save();
    assert_eq!(warnings.lines().count(), 2, "{warnings}");
    assert_has(&warnings, &["work.toml:", "web1 is not in", "web3 is not in", "take it out"]);
    user.add_hosts("web[1,3]", 1, "");
    user.run(&["open", "--dry-run", "work"]);

    user.config("[hosts.typo]\nadress = ''\n");
    assert_has(&save(), &["`open` refuses", "config.toml:2"]);
}
