//! No pane is lost to a server's limits on logins and sessions.

use sessmux_harness::{Relay, Sshd, wait_until};

use super::assert_answers;
use crate::user::User;

#[test]
fn forty_hosts_pass_a_strict_bastion_with_one_answer_and_again_after_a_cut() {
    let user = User::new();
    let bastion = Sshd::builder().password_without_pam("hunter2").config("MaxStartups 3").start();
    let relay = Relay::to(bastion.port());
    user.append(".ssh/known_hosts", &bastion.known_hosts_line_at(relay.port()));
    user.add_hosts("gate", relay.port(), "");
    let _target = user.serve("web[1-40]", Sshd::builder().authorize(&user.key()));
    user.append(".config/sessmux/config.toml", "jump = 'gate'\nreconnect = true\n");
    user.run(&["cluster", "-d", "web*"]);
    for round in 1..=2 {
        user.wait_for_panes("state", &["asking"; 40]);
        user.run(&["send", "-t", "web7", "--enter", "hunter2"]);
        user.wait_for_panes("state", &["live"; 40]);
        assert_eq!(bastion.log().matches("Accepted password").count(), round);
        assert_eq!(relay.connections(), round);
        relay.cut();
    }
}

#[test]
fn panes_beyond_max_sessions_get_connections_of_their_own_and_outlive_the_first() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()).config("MaxSessions 2"));
    user.run(&["connect", "-d", "web1"]);
    (1..6).for_each(|_| drop(user.run(&["tab", "web1"])));
    user.wait_for_panes("state", &["live"; 6]);
    assert_eq!(sshd.log().matches("Accepted publickey").count(), 3);

    for number in 6..36 {
        let pane = format!("%{number}");
        user.run(&["tab", "web1"]);
        user.wait_in(&pane, Sshd::PROMPT);
        user.run(&["close", "-t", &pane]);
    }
    user.run(&["close", "-t", "%0"]);
    wait_until("the panes to close", || user.panes("id").len() == 5);
    (1..6).for_each(|number| assert_answers(&user, &format!("%{number}"), "still"));
}

#[test]
fn a_host_that_hangs_up_just_as_it_is_first_to_try_a_password_is_dialled_again() {
    let user = User::new();
    let sshd = Sshd::builder().password_without_pam("hunter2").config("LoginGraceTime 5").start();
    let last_leg = Relay::to(sshd.port());
    let (first, second) = (Relay::to(last_leg.port()), Relay::to(sshd.port()));
    for (name, relay) in [("web1", &first), ("web2", &second)] {
        user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
        user.add_hosts(name, relay.port(), "");
    }
    second.pause();
    user.run(&["cluster", "-d", "web*"]);
    user.wait_for_panes("state", &["asking", "connecting"]);
    // The password is on its way while the host runs out of patience.
    first.pause();
    user.run(&["send", "-t", "web1", "--enter", "hunter2"]);
    wait_until("the host to hang up", || last_leg.ended() == 1);
    first.resume();
    user.wait_in("web1", Sshd::PROMPT);
}
