use sessmux_harness::{Relay, Sshd, TermMode};

use crate::user::{User, assert_has, paste, wait_for_count};

#[test]
fn a_cluster_opens_on_hosts_from_ssh_config() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
    let hosts = format!(
        "Host web1 web2 web3\n HostName 127.0.0.1\n Port {}\n User {}\n",
        sshd.port(),
        Sshd::USER
    );
    user.home.write(".ssh/config", hosts);
    let terminal = user.terminal(&["cluster", "web*"]);
    wait_for_count(&terminal, Sshd::PROMPT, 3);
    terminal.send("\x02zstty size\r");
    terminal.wait_for("23 80");
    user.wait_in("web2", "10 38");
}

#[test]
fn an_unknown_host_key_and_a_passphrase_are_asked_in_the_pane() {
    let user = User::new();
    let key = user.home.key_with(".ssh/id_ed25519", "ed25519", "open sesame");
    let sshd = Sshd::builder().authorize(&key).start();
    user.add_hosts("web1", sshd.port(), "");
    let terminal = user.terminal(&["connect", "web1"]);
    assert_has(&terminal.wait_for("asking"), &[&sshd.host_key().fingerprint()]);
    terminal.send("yes\r");
    terminal.wait_until("the passphrase", |screen| {
        screen.to_lowercase().contains("passphrase") && screen.contains("asking")
    });
    terminal.send(paste(b"open sesame\n"));
    terminal.wait_for(Sshd::PROMPT);
    terminal.send("echo in-$((1+1))\r");
    assert!(!terminal.wait_for("in-2").contains("sesame"));
    assert_has(&user.home.read(".ssh/known_hosts"), &[sshd.host_key().public()]);
}

#[test]
fn a_changed_key_stops_its_own_pane_only() {
    let user = User::new();
    let key = user.key();
    let impostor = Sshd::builder().authorize(&key).start();
    let genuine = user.serve("web1", Sshd::builder().authorize(&key));
    user.append(".ssh/known_hosts", &genuine.known_hosts_line_at(impostor.port()));
    user.add_hosts("web2", impostor.port(), "");
    user.run(&["cluster", "-d", "web*"]);
    user.wait_for_panes("state", &["live", "ended"]);
    assert_has(
        &user.run(&["capture", "-t", "web2"]),
        &[&impostor.host_key().fingerprint(), "known_hosts:2"],
    );
    assert!(!impostor.log().contains("publickey"));
}

#[test]
fn a_lost_link_says_so_resets_its_modes_and_replays_nothing() {
    let user = User::new();
    let (sshd, relay, terminal) = user.connect_through_relay();
    terminal.send("printf '\\033[?1049;1003hlast-%s' words; cat\r");
    terminal.wait_until("mouse reports", |_| terminal.modes().intersects(TermMode::MOUSE_MOTION));

    relay.cut();
    assert_has(&terminal.wait_for("C-b r reconnects"), &["last-words", "connection lost", "ended"]);
    terminal
        .wait_until("no mouse reports", |_| !terminal.modes().intersects(TermMode::MOUSE_MOTION));
    terminal.send("touch replayed\rhalf a li");
    terminal.wait_for("web1 is not connected");
    terminal.send("\x02r");
    terminal.wait_for(" live");
    terminal.send("echo back-$((1+1))\r");
    assert_has(&terminal.wait_for("back-2"), &["last-words"]);
    assert!(!sshd.home().path().join("replayed").exists());
}

#[test]
fn a_host_that_never_answers_blocks_nothing_and_can_be_given_up() {
    let user = User::new();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    user.add_hosts("slow", silent.local_addr().unwrap().port(), "");
    let terminal = user.terminal(&["connect", "slow"]);
    terminal.wait_for("connecting");
    terminal.send("\x02%echo meanwhile-$((1+1))\r");
    terminal.wait_for("meanwhile-2");
    terminal.send("\x02h\x03");
    terminal.wait_for("slow: cancelled");
}

#[test]
fn a_lost_link_comes_back_by_itself_but_an_exit_stays_an_exit() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    let relay = Relay::to(sshd.port());
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("web1", relay.port(), "reconnect = true");
    user.home.write(".ssh/config", "ServerAliveInterval 1\nServerAliveCountMax 2\n");
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for(Sshd::PROMPT);
    terminal.send("echo before-$((1+1))\r");
    terminal.wait_for("before-2");

    relay.pause();
    terminal.wait_for("Reconnecting");
    terminal.send("touch replayed\r");
    terminal.wait_for("web1 is not connected");
    relay.resume();
    user.wait_for_panes("state", &["live"]);
    terminal.send("echo after-$((1+1)); exit\r");
    assert_has(&terminal.wait_for("exited with status 0"), &["before-2", "after-2"]);
    user.wait_for_panes("state", &["ended"]);
    assert!(!sshd.home().path().join("replayed").exists());
}

#[test]
fn a_pane_takes_variables_and_a_command_from_ssh_config() {
    let mut user = User::new();
    user.set("LC_TEAM", "ops");
    let _sshd =
        user.serve("web1", Sshd::builder().authorize(&user.key()).config("AcceptEnv LC_* COLOUR"));
    user.home.write(
        ".ssh/config",
        "SendEnv LC_*\nSetEnv COLOUR=red\nRemoteCommand echo $LC_TEAM $COLOUR on %n; cat\n",
    );
    user.run(&["connect", "-d", "web1"]);
    user.wait_in("web1", "ops red on web1");
}

#[test]
fn the_system_ssh_can_stand_in() {
    let user = User::new();
    let key = user.key();
    let sshd = Sshd::builder().authorize(&key).start();
    // It takes the home folder from the user database, so it must be told of ours.
    let known = user.home.write("known_hosts", sshd.known_hosts_line());
    let options =
        format!("-F none -o UserKnownHostsFile={} -o IdentitiesOnly=yes", known.display());
    let ssh =
        user.home.write("bin/ssh", format!("#!/bin/sh\nexec /usr/bin/ssh {options} \"$@\"\n"));
    std::fs::set_permissions(&ssh, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut user = user;
    user.set("PATH", &format!("{}:/usr/bin:/bin", ssh.parent().unwrap().display()));
    user.add_hosts(
        "web1",
        sshd.port(),
        &format!("client = 'openssh'\nidentity = '{}'", key.path().display()),
    );
    user.run(&["connect", "-d", "web1"]);
    user.wait_in("web1", Sshd::PROMPT);
    assert_eq!(user.run(&["exec", "web1", "--", "echo", "through"]), "through\n");
}
