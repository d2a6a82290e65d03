//! SOCKS and HTTP proxies, and ProxyCommand.

use sessmux_harness::{ProxyServer, Sshd};
use sessmux_inventory::{Host, Proxy, ProxyKind};
use sessmux_secrets::SecretSource;
use sessmux_transport::ErrorKind;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::fleet::{all_work, behind, copies};
use crate::session::{exists, soon, until};
use crate::user::{User, stored};

fn served() -> (User, Sshd, Host) {
    let user = User::new();
    let (sshd, host) = user.serve("web1", Sshd::builder().authorize(&user.home.key("id")));
    (user, sshd, host)
}

fn both(login: Option<(&str, &str)>) -> [(ProxyKind, ProxyServer); 2] {
    [(ProxyKind::Socks5, ProxyServer::socks5(login)), (ProxyKind::Http, ProxyServer::http(login))]
}

#[tokio::test]
async fn a_proxy_is_given_the_name_and_carries_a_jump_host() {
    let (user, sshd, direct) = served();
    for (kind, server) in both(None) {
        let mut gate = direct.clone();
        (gate.name, gate.address) = ("gate".into(), "localhost".into());
        gate.proxy = Some(Proxy::new(kind, "127.0.0.1", server.port()));
        user.open(&behind(&[&gate], direct.clone()), &[]).await.works().await;
        until(|| server.log().contains(&format!("localhost:{}", sshd.port()))).await;
    }
}

#[tokio::test]
async fn a_password_is_asked_once_and_a_wrong_one_is_not_repeated() {
    let (user, _sshd, mut host) = served();
    for (kind, server) in both(Some(("ann", "sesame"))) {
        let proxy = host.proxy.insert(Proxy::new(kind, "127.0.0.1", server.port()));
        (proxy.user, proxy.password) = (Some("ann".into()), Some(SecretSource::Ask));
        let hosts = copies(&host, 4);
        let mut openings = user.begin_all(&hosts[..3]);
        assert!(openings[1].answer("sesame").await.prompt.contains("ann at the proxy"));
        let _sessions = all_work(openings).await;
        user.open(&hosts[3], &[]).await.works().await;

        host.proxy.as_mut().unwrap().password = stored("hunter2");
        for opening in user.begin_all(&copies(&host, 40)) {
            let error = opening.result().await.unwrap_err().to_string();
            assert!(error.contains("refused the login as ann") && !error.contains("hunter2"));
        }
        if kind == ProxyKind::Http {
            let requests = || server.log().matches("CONNECT 127.0.0.1").count();
            until(|| requests() >= 5).await;
            assert_eq!(requests(), 5);
        }
        host.proxy.as_mut().unwrap().user = None;
        user.open(&host, &[]).await.fails(ErrorKind::Auth, &["wants a login"]);
    }
}

#[tokio::test]
async fn a_proxy_s_failures_are_told_apart() {
    let (user, sshd, mut host) = served();
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed_port = closed.local_addr().unwrap().port();
    for (kind, server) in both(None) {
        (host.address, host.port) = ("127.0.0.1".into(), sshd.port());
        host.proxy = Some(Proxy::new(kind, "127.0.0.1", closed_port));
        user.open(&host, &[]).await.fails(ErrorKind::Unreachable, &["that the proxy runs"]);
        (host.proxy, host.port) = (Some(Proxy::new(kind, "127.0.0.1", server.port())), closed_port);
        user.open(&host, &[]).await.fails(ErrorKind::Unreachable, &["did not reach"]);
        host.address = "localhost\r\nX: y".into();
        user.open(&host, &[]).await.fails(ErrorKind::Other, &["not printable"]);
    }
    assert!(!sshd.log().contains("Connection from"));
}

#[tokio::test]
async fn socks4_sends_an_address_or_a_name() {
    let (user, sshd, mut host) = served();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut proxy =
        Proxy::new(ProxyKind::Socks4, "127.0.0.1", listener.local_addr().unwrap().port());
    proxy.user = Some("ann".into());
    (host.proxy, host.port) = (Some(proxy), 22);
    let requests: [(_, &[u8]); 2] = [
        ("127.0.0.9", b"\x04\x01\0\x16\x7f\0\0\x09ann\0"),
        ("web.invalid", b"\x04\x01\0\x16\0\0\0\x01ann\0web.invalid\0"),
    ];
    for (address, expected) in requests {
        host.address = address.into();
        let serve = async {
            let (mut near, mut request) = (listener.accept().await.unwrap().0, expected.to_vec());
            near.read_exact(&mut request).await.unwrap();
            assert_eq!(request, expected);
            near.write_all(&[0, 90, 0, 0, 0, 0, 0, 0]).await.unwrap();
            let mut far = TcpStream::connect(("127.0.0.1", sshd.port())).await.unwrap();
            let _ = copy_bidirectional(&mut near, &mut far).await;
        };
        let open = async { drop(user.open(&host, &[]).await.works().await) };
        soon(async { tokio::join!(serve, open) }).await;
    }
}

#[tokio::test]
async fn a_proxy_command_runs_as_the_caller_and_ends_with_the_connection() {
    let (mut user, sshd, mut host) = served();
    user.environment.set("PORT", sshd.port().to_string());
    let script = "echo $$ > pid; trap '' HUP; exec 3<>/dev/tcp/127.0.0.1/$PORT
        cat <&3 & cat >&3; exec sleep 600";
    user.home.write("carry", script);
    (host.ssh.proxy_command, host.port) = (Some("bash carry".into()), 1);
    let session = user.open(&host, &[]).await.works().await;
    let pid = user.home.read("pid");
    assert!(exists(pid.trim()));
    drop(session);
    until(|| !exists(pid.trim())).await;
}

#[tokio::test]
async fn a_failing_proxy_command_is_quoted_and_not_run_again() {
    let (user, sshd, mut host) = served();
    host.ssh.proxy_command = Some("sh -c 'echo ran >> runs; echo no token >&2; exit 3'".into());
    let attempt = user.open(&host, &[]).await;
    attempt.fails(ErrorKind::Unreachable, &["ProxyCommand failed", "3", "no token"]);
    assert_eq!(user.home.read("runs"), "ran\n");
    assert!(!sshd.log().contains("Connection from"));
}
