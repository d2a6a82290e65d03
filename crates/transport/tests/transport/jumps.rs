//! Jump hosts.

use sessmux_harness::{Relay, Sshd, SshdBuilder};
use sessmux_secrets::Secret;
use sessmux_transport::{Connector, Dialogue, ErrorKind, Traffic};

use crate::fleet::{all_work, behind, copies, logins};
use crate::session::{soon, until};
use crate::user::{User, stored};

fn keyed() -> (User, impl Fn() -> SshdBuilder) {
    let user = User::new();
    let key = user.home.key("id");
    (user, move || Sshd::builder().authorize(&key))
}

#[tokio::test]
async fn a_chain_passes_every_hop_and_closes_with_its_last_user() {
    let (user, sshd) = keyed();
    let (outer, first) = user.serve("outer", sshd());
    let (inner, second) = user.serve("inner", sshd());
    let (_target, host) = user.serve("web1", sshd());
    let host = behind(&[&behind(&[&first], second)], host);
    let mut sessions = all_work(user.begin_all(&copies(&host, 2))).await;
    assert_eq!((logins(&outer), logins(&inner)), (1, 1));
    sessions.remove(0);
    sessions[0].works().await;
    drop(sessions);
    until(|| [&outer, &inner].iter().all(|hop| hop.log().contains("closed by the user"))).await;
}

#[tokio::test]
async fn a_broken_route_names_its_hop_and_never_goes_direct() {
    let (user, sshd) = keyed();
    let (_outer, first) = user.serve("outer", sshd());
    let (_inner, mut second) = user.serve("inner", sshd().config("AllowTcpForwarding no"));
    let (target, host) = user.serve("web1", sshd());
    let through = |second| behind(&[&behind(&[&first], second)], host.clone());
    let attempt = user.open(&through(second.clone()), &[]).await;
    attempt.fails(ErrorKind::Other, &["jump host inner may not forward"]);
    second.user = "intruder".into();
    let attempt = user.open(&through(second), &[]).await;
    attempt.fails(ErrorKind::Auth, &["jump host inner: the login as intruder"]);
    assert!(!target.log().contains("Connection from"));
}

#[tokio::test]
async fn forty_hosts_share_one_question_and_again_after_a_cut() {
    let (user, sshd) = keyed();
    let bastion = Sshd::builder().password("sesame").config("MaxStartups 3").start();
    let relay = Relay::to(bastion.port());
    let (target, host) = user.serve("web", sshd().config("MaxStartups 3"));
    let hosts = copies(&behind(&[&user.known_at("gate", &bastion, relay.port())], host), 40);
    for round in 1..=2 {
        let mut openings = user.begin_all(&hosts);
        let mut replies = Vec::new();
        for opening in &mut openings {
            replies.push(opening.question().await.1);
        }
        // The host that began the login leaves, and another declines.
        openings.remove(0).task.abort();
        replies.drain(..2);
        assert_eq!(openings.remove(0).result().await.unwrap_err().kind(), ErrorKind::Cancelled);
        openings.extend(user.begin_all(&hosts[..2]));

        replies.pop().unwrap().send(Secret::new("sesame".into())).unwrap();
        let mut sessions = all_work(openings).await;
        assert!(replies.iter().all(|reply| reply.is_closed()));
        assert_eq!((sessions.len(), relay.connections()), (40, round));
        relay.cut();
        sessions[0].finish().await;
    }
    assert!(target.log().contains("MaxStartups"));
}

#[tokio::test]
async fn a_wrong_password_is_sent_once_for_a_crowd_and_once_for_a_batch() {
    let user = User::new();
    let (bastion, mut gate) = user.serve("gate", Sshd::builder().password("sesame"));
    (gate.password, gate.ssh.batch_mode) = (stored("wrong"), true);
    let hosts = copies(&behind(&[&gate], gate.clone()), 1000);
    for opening in user.begin_all(&hosts) {
        assert_eq!(opening.result().await.unwrap_err().kind(), ErrorKind::Auth);
    }
    assert_eq!(bastion.log().matches("Connection from").count(), 1);

    let (batch, nobody) = (Connector::batch(), Dialogue::unattended());
    for host in &hosts[..3] {
        soon(batch.connect(host, Traffic::Bulk, &user.environment, &nobody)).await.unwrap_err();
    }
    assert_eq!(bastion.log().matches("Connection from").count(), 2);
}

#[tokio::test]
async fn a_batch_keeps_its_jump_host_between_hosts() {
    let (user, sshd) = keyed();
    let (bastion, gate) = user.serve("gate", sshd());
    let (_target, host) = user.serve("web", sshd());
    let (batch, nobody) = (Connector::batch(), Dialogue::unattended());
    for host in copies(&behind(&[&gate], host), 3) {
        let remote = soon(batch.connect(&host, Traffic::Bulk, &user.environment, &nobody)).await;
        remote.unwrap().close().await;
    }
    assert_eq!(logins(&bastion), 1);
    drop(batch);
    until(|| bastion.log().contains("closed by the user")).await;
}

#[tokio::test]
async fn a_silent_link_is_replaced() {
    let (user, sshd) = keyed();
    let bastion = sshd().start();
    let relay = Relay::to(bastion.port());
    let (_target, host) = user.serve("web", sshd());
    let hosts = copies(&behind(&[&user.known_at("gate", &bastion, relay.port())], host), 2);
    let _first = all_work(user.begin_all(&hosts[..1])).await;
    relay.pause();
    let second = user.begin_all(&hosts[1..]);
    until(|| relay.connections() == 2).await;
    relay.resume();
    all_work(second).await;
}

#[tokio::test]
async fn an_unread_flood_does_not_stall_a_neighbour() {
    let (user, sshd) = keyed();
    let (_bastion, gate) = user.serve("gate", sshd());
    let (target, host) = user.serve("web", sshd());
    let mut sessions = all_work(user.begin_all(&copies(&behind(&[&gate], host), 2))).await;
    sessions[0].send("yes | head -c 60000; touch begun; yes\r").await;
    until(|| target.home().path().join("begun").exists()).await;
    sessions[1].send("seq 100000; echo done-$((1+1))\r").await;
    sessions[1].expect("done-2").await;
    sessions[0].send("\x03").await;
    sessions[0].expect(Sshd::PROMPT).await;
}

#[tokio::test]
async fn alternatives_share_the_load_and_skip_one_that_fails() {
    let (user, sshd) = keyed();
    let forwarding = || sshd().config("LogLevel DEBUG1");
    let (one, first) = user.serve("one", forwarding());
    let (two, second) = user.serve("two", forwarding());
    let (locked, broken) = user.serve("locked", Sshd::builder());
    let (_target, host) = user.serve("web", sshd());
    let hosts = copies(&behind(&[&broken, &first, &second], host), 6);
    let mut sessions = Vec::new();
    for host in &hosts {
        sessions.extend(all_work(vec![user.begin(host)]).await);
    }
    for hop in [&one, &two] {
        assert_eq!(hop.log().matches("server_request_direct_tcpip").count(), 3);
    }
    assert_eq!(locked.log().matches("Connection from").count(), 1);
}
