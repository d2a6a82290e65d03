//! Reaching a host, and losing it.

use std::time::Duration;

use bytes::Bytes;
use sessmux_harness::{Relay, Sshd};
use sessmux_inventory::Host;
use sessmux_transport::{Dialogue, Ending, ErrorKind, Request};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};

use crate::session::{SIZE, soon, until};
use crate::user::User;

fn relayed(user: &User, config: &str) -> (Sshd, Relay, Host) {
    let sshd = Sshd::builder().authorize(&user.home.key("id")).config(config).start();
    let relay = Relay::to(sshd.port());
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
    let host = user.stranger(relay.port());
    (sshd, relay, host)
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    // Bound but not listening, so that no other test can take it.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (user, port) = (User::new(), socket.local_addr().unwrap().port());
    user.open(&user.stranger(port), &[])
        .await
        .fails(ErrorKind::Unreachable, &[&format!("port {port}")]);
}

#[tokio::test]
async fn a_stalled_handshake_times_out_and_closes_its_socket() {
    let (user, listener) = (User::new(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut host = user.stranger(listener.local_addr().unwrap().port());
    host.ssh.connect_timeout = Some(Duration::from_secs(1));
    let stall = async {
        let mut stream = listener.accept().await.unwrap().0;
        stream.write_all(b"SSH-2.0-stalled\r\n").await.unwrap();
        let _ = soon(stream.read_to_end(&mut Vec::new())).await;
    };
    let (attempt, ()) = tokio::join!(user.open(&host, &[]), stall);
    attempt.fails(ErrorKind::Timeout, &["ConnectTimeout"]);
}

#[tokio::test]
async fn a_host_with_an_unresolved_hop_is_never_dialled() {
    let user = User::new();
    let (_sshd, relay, mut host) = relayed(&user, "");
    host.jump = vec!["bastion".into()];
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["bastion"]);
    assert_eq!(relay.connections(), 0);
}

#[tokio::test]
async fn a_question_can_be_cancelled_or_withdrawn() {
    let user = User::new();
    let sshd = Sshd::builder().password("sesame").start();
    let relay = Relay::to(sshd.port());
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
    let host = user.stranger(relay.port());
    let (dialogue, mut requests) = Dialogue::new();
    let open = || soon(user.connector.open(&host, SIZE, &user.environment, &dialogue));

    let (result, ()) = tokio::join!(open(), async { drop(requests.recv().await) });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);

    let request = tokio::select! {
        result = open() => panic!("{result:?}"),
        request = requests.recv() => request,
    };
    assert!(matches!(request, Some(Request::Ask(_, reply)) if reply.is_closed()));
    until(|| relay.ended() == 2).await;
}

#[tokio::test]
async fn a_failed_negotiation_lists_what_the_host_offers() {
    let user = User::new();
    let (_sshd, _relay, host) = relayed(&user, "KexAlgorithms diffie-hellman-group14-sha1");
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["key exchange", "group14-sha1"]);
}

#[tokio::test]
async fn a_host_with_few_algorithms_is_reached_with_strict_key_exchange() {
    let user = User::new();
    let config = "KexAlgorithms ecdh-sha2-nistp256\nCiphers aes256-ctr\nLogLevel DEBUG3";
    let (sshd, _relay, host) = relayed(&user, config);
    user.open(&host, &[]).await.works().await;
    assert!(sshd.log().contains("kex-strict-c-v00@openssh.com"));
}

#[tokio::test]
async fn a_refused_terminal_is_an_error() {
    let user = User::new();
    let (_sshd, _relay, host) = relayed(&user, "PermitTTY no");
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["refused a terminal"]);
}

#[tokio::test]
async fn a_cut_link_is_lost_and_takes_no_input() {
    let user = User::new();
    let (_sshd, relay, host) = relayed(&user, "");
    let mut session = user.open(&host, &[]).await.works().await;
    relay.cut();
    assert!(matches!(session.finish().await.1, Ending::Lost(_)));
    soon(async { while session.writer.write(&"key".into()).await.is_ok() {} }).await;
}

#[tokio::test]
async fn keep_alives_hold_a_quiet_link_and_find_a_dead_one() {
    let user = User::new();
    let (sshd, relay, mut host) = relayed(&user, "LogLevel DEBUG1");
    (host.ssh.server_alive_interval, host.ssh.server_alive_count) =
        (Some(Duration::from_millis(200)), 12);
    let mut session = user.open(&host, &[]).await.works().await;
    until(|| sshd.log().matches("rtype keepalive@openssh.com").count() > 13).await;
    session.works().await;

    relay.pause();
    let paste = Bytes::from(vec![b'#'; 1 << 20]);
    soon(async { while session.writer.write(&paste).await.is_ok() {} }).await;
    let ending = session.finish().await.1;
    assert!(
        matches!(&ending, Ending::Lost(reason) if reason.contains("stopped answering")),
        "{ending}"
    );
}
