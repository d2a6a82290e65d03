//! What hosts that are opened together share: a server's limits, connections and questions.

use std::time::Duration;

use sessmux_harness::{Relay, Sshd};
use sessmux_transport::{Dialogue, ErrorKind, Request, Traffic};
use tokio::task::JoinSet;

use crate::fleet::{all_work, copies, logins};
use crate::session::{Session, soon, until};
use crate::user::User;

#[tokio::test]
async fn max_startups_loses_no_host() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.home.key("id")).config("MaxStartups 3");
    let (sshd, host) = user.serve("web", sshd);
    for round in 1..=2 {
        let mut logins_under_way = JoinSet::new();
        for host in copies(&host, 100) {
            let (connector, environment) = (user.connector.clone(), user.environment.clone());
            logins_under_way.spawn(async move {
                connector.connect(&host, Traffic::Bulk, &environment, &Dialogue::unattended()).await
            });
        }
        while let Some(remote) = soon(logins_under_way.join_next()).await {
            remote.unwrap().unwrap().close().await;
        }
        assert_eq!(logins(&sshd), round * 100);
    }
    assert!(sshd.log().contains("MaxStartups"));
}

#[tokio::test]
async fn a_port_that_always_hangs_up_is_given_up_on() {
    let user = User::new();
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let relay = Relay::to(closed.local_addr().unwrap().port());
    user.open(&user.stranger(relay.port()), &[]).await.fails(ErrorKind::Unreachable, &["busy"]);
    assert_eq!(relay.connections(), 6);
}

#[tokio::test]
async fn panes_share_a_connection_until_it_is_full() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.home.key("id")).config("MaxSessions 2");
    let (sshd, host) = user.serve("web1", sshd);
    let mut panes = all_work(user.begin_all(&vec![host.clone(); 6])).await;
    assert_eq!(logins(&sshd), 3);
    for _ in 0..30 {
        all_work(vec![user.begin(&host)]).await;
    }
    panes.remove(0);
    for pane in &mut panes {
        pane.works().await;
    }
    drop(panes);
    until(|| sshd.log().matches("closed by the user").count() == logins(&sshd)).await;
}

#[tokio::test]
async fn only_the_same_host_is_spared_the_password() {
    let user = User::new();
    let (sshd, host) = user.serve("web1", Sshd::builder().password("sesame"));
    let mut first = user.open(&host, &["sesame"]).await.works().await;
    all_work(vec![user.begin(&host)]).await;
    let asks = async |host| {
        let mut opening = user.begin(&host);
        opening.answer("sesame").await;
        all_work(vec![opening]).await;
    };
    asks(copies(&host, 2).remove(1)).await;
    let mut changed = host.clone();
    changed.ssh.password_prompts = 2;
    asks(changed).await;
    user.connector.forget(&host);
    asks(host).await;
    first.works().await;
    assert_eq!(logins(&sshd), 4);
}

#[tokio::test]
async fn unknown_keys_give_one_question() {
    let user = User::new();
    let key = user.home.key("id");
    let [web, db, late] = [(); 3].map(|()| Sshd::builder().authorize(&key).start());
    let mut hosts = copies(&user.stranger(web.port()), 3);
    hosts.push(user.stranger(db.port()));
    hosts[3].name = "db1".into();
    let mut openings = user.begin_all(&hosts);
    let (question, withdrawn) = openings[0].question().await;
    let [web_key, db_key] = [&web, &db].map(|sshd| sshd.host_key().fingerprint());
    let list = format!("db1  ssh-ed25519 {db_key}\nweb[1-3]  ssh-ed25519 {web_key}");
    assert_eq!(question.preamble, format!("Unknown host keys for 4 hosts:\n{list}"));

    let mut unlisted = user.begin(&user.stranger(late.port()));
    let (_, reply) = unlisted.question().await;
    assert_eq!(openings[3].answer("yes").await, question);
    all_work(openings).await;
    assert!(withdrawn.is_closed() && !reply.is_closed());
    assert_eq!(user.home.read(".ssh/known_hosts").lines().count(), 2);
}

#[tokio::test]
async fn hosts_with_one_dialogue_are_asked_and_refused_once() {
    let user = User::new();
    let sshd = Sshd::builder().start();
    let hosts = copies(&user.stranger(sshd.port()), 2);
    let (dialogue, mut requests) = Dialogue::new();
    let connect = |host| user.connector.connect(host, Traffic::Bulk, &user.environment, &dialogue);
    let refuse = async {
        let Some(Request::Ask(_, reply)) = requests.recv().await else { panic!("no question") };
        reply.send(sessmux_secrets::Secret::new("no".into())).unwrap();
    };
    let (one, two, ()) =
        soon(async { tokio::join!(connect(&hosts[0]), connect(&hosts[1]), refuse) }).await;
    assert_eq!([one, two].map(|it| it.unwrap_err().kind()), [ErrorKind::HostKey; 2]);
    assert!(requests.is_empty());
}

#[tokio::test]
async fn no_keep_alive_runs_while_the_user_thinks() {
    let user = User::new();
    let clock = Sshd::builder().authorize(&user.home.key("id")).config("LogLevel DEBUG1");
    let (clock, mut ticking) = user.serve("clock", clock);
    let sshd = Sshd::builder().password("sesame").start();
    let mut host = user.stranger(sshd.port());
    for host in [&mut ticking, &mut host] {
        host.ssh.server_alive_interval = Some(Duration::from_millis(200));
        host.ssh.server_alive_count = 8;
    }
    let _ticking = all_work(vec![user.begin(&ticking)]).await;
    let ticks = || clock.log().matches("rtype keepalive@openssh.com").count();
    let mut opening = user.begin(&host);
    for answer in ["yes", "sesame"] {
        let (reply, start) = (opening.question().await.1, ticks());
        until(|| ticks() > start + 10).await;
        reply.send(sessmux_secrets::Secret::new(answer.into())).unwrap();
    }
    Session::new(opening.result().await.unwrap()).works().await;
    assert_eq!(sshd.log().matches("Connection from").count(), 1);
}

#[tokio::test]
async fn a_host_of_the_system_s_ssh_has_only_panes() {
    let user = User::new();
    let mut host = sessmux_inventory::Host::new("web1");
    host.ssh.openssh = Some(vec!["/bin/echo".into(), "in a pane".into()]);
    Session::new(user.open(&host, &[]).await.result.unwrap()).expect("in a pane").await;
    let nobody = Dialogue::unattended();
    let error = user.connector.connect(&host, Traffic::Bulk, &user.environment, &nobody).await;
    assert!(error.unwrap_err().to_string().contains("no native connection"));
}
