use std::net::{Ipv4Addr, Ipv6Addr};
use std::os::unix::fs::PermissionsExt;

use sessmux_harness::Sshd;
use sessmux_inventory::Endpoint;
use sessmux_transport::{Remote, Tunnel};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};

use crate::session::{Session, soon, until};
use crate::user::User;

/// A shell, and a listener for its tunnels to lead to.
struct Scene {
    user: User,
    sshd: Sshd,
    shell: Session,
    remote: Remote,
    service: TcpListener,
    port: u16,
}

impl Scene {
    async fn new(config: &str) -> Self {
        let user = User::new();
        let sshd = Sshd::builder().authorize(&user.home.key("id")).config(config).start();
        let link = user.open(&user.host(&sshd), &[]).await.result.unwrap();
        let service = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (remote, port) = (link.remote.clone().unwrap(), service.local_addr().unwrap().port());
        Self { user, sshd, shell: Session::new(link), remote, service, port }
    }

    async fn forward(&self, text: &str) -> Tunnel {
        soon(self.remote.forward(&text.parse().unwrap())).await.unwrap()
    }

    async fn refusal(&self, text: &str) -> String {
        soon(self.remote.forward(&text.parse().unwrap())).await.unwrap_err().to_string()
    }

    async fn to_service(&self, letter: char) -> Tunnel {
        self.forward(&format!("{letter} 0:127.0.0.1:{}", self.port)).await
    }

    async fn accept(&self) -> TcpStream {
        soon(self.service.accept()).await.unwrap().0
    }
}

fn port(tunnel: &Tunnel) -> u16 {
    let Endpoint::Tcp(_, port) = tunnel.forward().listen else { panic!("{tunnel:?}") };
    port
}

async fn enter(tunnel: &Tunnel) -> TcpStream {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port(tunnel))).await.unwrap()
}

/// Sends one way and ends it, and only then sends the other way.
async fn converse(
    mut first: impl AsyncRead + AsyncWrite + Unpin,
    mut second: impl AsyncRead + AsyncWrite + Unpin,
    size: u32,
) {
    async fn pass(
        from: &mut (impl AsyncWrite + Unpin),
        to: &mut (impl AsyncRead + Unpin),
        size: u32,
    ) {
        let (sent, mut got) = (Vec::from_iter((0..size).map(|n| (n % 251) as u8)), Vec::new());
        let send = async { from.write_all(&sent).await.and(from.shutdown().await) };
        soon(async { tokio::try_join!(send, to.read_to_end(&mut got)) }).await.unwrap();
        assert!(got == sent, "{} bytes of {size} came", got.len());
    }
    pass(&mut first, &mut second, size).await;
    pass(&mut second, &mut first, size).await;
}

#[tokio::test]
async fn bytes_and_half_closes_pass_both_ways() {
    let scene = Scene::new("").await;
    for letter in ['L', 'R'] {
        let tunnel = scene.to_service(letter).await;
        converse(enter(&tunnel).await, scene.accept().await, 5 << 20).await;
        let client = enter(&tunnel).await;
        converse(scene.accept().await, client, 9).await;
    }
}

#[tokio::test]
async fn both_loopback_addresses_are_taken_or_neither() {
    let scene = Scene::new("").await;
    let error = scene.refusal(&format!("D {}", scene.port)).await;
    assert!(error.starts_with("web1: cannot forward D") && error.contains("in use"), "{error}");
    let tunnel = scene.to_service('L').await;
    assert!(TcpStream::connect(("127.0.0.2", port(&tunnel))).await.is_err());
    let other = TcpListener::bind("[::1]:0").await;
    let client = TcpStream::connect((Ipv6Addr::LOCALHOST, port(&tunnel))).await;
    assert_eq!(client.is_ok(), other.is_ok());
    if let Ok(other) = other {
        scene.refusal(&format!("D {}", other.local_addr().unwrap().port())).await;
    }
}

#[tokio::test]
async fn a_dropped_tunnel_frees_its_port_and_keeps_its_streams() {
    for letter in ['L', 'R'] {
        let scene = Scene::new("").await;
        let tunnel = scene.to_service(letter).await;
        let (client, server, port) = (enter(&tunnel).await, scene.accept().await, port(&tunnel));
        drop(tunnel);
        until(|| std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()).await;
        converse(client, server, 9).await;
    }
}

#[tokio::test]
async fn sockets_stand_at_either_end() {
    let scene = Scene::new("").await;
    let [entrance, exit] = ["in", "out"].map(|name| scene.sshd.home().path().join(name));
    let service = UnixListener::bind(&exit).unwrap();
    std::fs::set_permissions(&exit, PermissionsExt::from_mode(0o666)).unwrap();
    let own = scene.user.home.path().join("in");
    for (text, path) in [("L ./in".into(), &own), (format!("R {}", entrance.display()), &entrance)]
    {
        let _tunnel = scene.forward(&format!("{text}:{}", exit.display())).await;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o77, 0);
        let client = UnixStream::connect(path).await.unwrap();
        converse(client, soon(service.accept()).await.unwrap().0, 9).await;
    }
    assert!(!own.exists());
    scene.user.home.write("in", "kept");
    assert!(scene.refusal("D ./in").await.contains("exists"));
    assert_eq!(scene.user.home.read("in"), "kept");
}

#[tokio::test]
async fn socks_is_spoken_in_each_version_on_either_side() {
    let scene = Scene::new("LogLevel DEBUG1").await;
    let port = &scene.port.to_be_bytes()[..];
    let (granted_4, granted_5) = (&b"\0\x5a\0\0\0\0\0\0"[..], b"\x05\0\x05\0\0\x01\0\0\0\0\0\0");
    for text in ["D 0", "R 0"] {
        let tunnel = scene.forward(text).await;
        for (request, granted) in [
            ([&b"\x04\x01"[..], port, b"\x7f\0\0\x01me\0"], granted_4),
            ([b"\x04\x01", port, b"\0\0\0\x01\0localhost\0"], granted_4),
            ([b"\x05\x01\0", b"\x05\x01\0\x01\x7f\0\0\x01", port], granted_5),
            ([b"\x05\x01\0", b"\x05\x01\0\x03\x09localhost", port], granted_5),
        ] {
            let mut client = enter(&tunnel).await;
            client.write_all(&[&request.concat()[..], b"!"].concat()).await.unwrap();
            let (mut server, mut answer) = (scene.accept().await, vec![0; granted.len()]);
            soon(client.read_exact(&mut answer)).await.unwrap();
            assert_eq!(answer, granted);
            assert_eq!(soon(server.read_u8()).await.unwrap(), b'!');
            converse(client, server, 9).await;
        }
    }
    assert_eq!(scene.sshd.log().matches("target localhost port").count(), 2);
}

#[tokio::test]
async fn failures_are_reported_and_the_shell_goes_on() {
    let mut scene = Scene::new("AllowStreamLocalForwarding no").await;
    let bound = tokio::net::TcpSocket::new_v4().unwrap();
    bound.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let deaf = bound.local_addr().unwrap();
    for (letter, why) in [('L', "the host cannot reach"), ('R', "from here")] {
        let mut tunnel = scene.forward(&format!("{letter} 0:{deaf}")).await;
        assert!(soon(enter(&tunnel).await.read_u8()).await.is_err());
        let failure = soon(tunnel.failure()).await.to_string();
        assert!(failure.starts_with("web1: ") && failure.contains(why), "{failure}");
    }
    let taken = format!("R 127.0.0.1:{}", scene.port);
    assert!(scene.refusal(&taken).await.contains("refused to listen"));
    assert!(scene.refusal("R ./socket").await.contains("AllowStreamLocalForwarding"));
    scene.shell.works().await;
}

#[tokio::test]
async fn unread_streams_stall_nothing_and_every_channel_is_closed() {
    let mut scene = Scene::new("LogLevel DEBUG1").await;
    for letter in ['L', 'R'] {
        let tunnel = scene.to_service(letter).await;
        let (mut client, mut server) = (enter(&tunnel).await, scene.accept().await);
        // More than all the buffers on the way hold, and neither side reads.
        let flood = vec![0; 64 << 20];
        tokio::select! {
            _ = async { tokio::join!(client.write_all(&flood), server.write_all(&flood)) } => {
                panic!("nothing held the flood back")
            }
            () = async {
                for _ in 0..10 {
                    converse(enter(&tunnel).await, scene.accept().await, 1 << 20).await;
                    scene.shell.works().await;
                }
            } => {}
        }
    }
    for kind in ["free: direct-tcpip", "free: forwarded-tcpip"] {
        until(|| scene.sshd.log().matches(kind).count() == 11).await;
    }
}
