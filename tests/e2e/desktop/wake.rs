//! Every host here has a `wake_address` on loopback, since the default is the broadcast address.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, UdpSocket};
use std::process::{Child, Stdio};

use rustix::net::{AddressFamily, SocketType, sockopt};
use sessmux_harness::{DEADLINE, Sshd};

use crate::user::{User, assert_has};

/// A network card, and a port that refuses connections until the machine has booted.
struct Sleeper {
    card: UdpSocket,
    service: TcpListener,
}

impl Sleeper {
    /// It is the host `nas`, and gets the packets of all others too.
    fn new(user: &User, more: &str) -> Self {
        let card = UdpSocket::bind("127.0.0.1:0").unwrap();
        card.set_read_timeout(Some(DEADLINE)).unwrap();
        let flags = rustix::net::SocketFlags::CLOEXEC;
        let service =
            rustix::net::socket_with(AddressFamily::INET, SocketType::STREAM, flags, None).unwrap();
        rustix::net::bind(&service, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0)).unwrap();
        // It bounds the wait for a connection too.
        sockopt::set_socket_timeout(&service, sockopt::Timeout::Recv, Some(DEADLINE)).unwrap();
        let service = TcpListener::from(service);
        user.config(&format!("[defaults]\nwake_address = '{}'\n", card.local_addr().unwrap()));
        let port = service.local_addr().unwrap().port();
        user.add_hosts("nas", port, &format!("mac = '02-00-5E-10-00-01'\n{more}"));
        Self { card, service }
    }

    /// The last byte of the MAC in the next packet.
    fn hear(&self) -> u8 {
        let mut packet = [0; 200];
        assert_eq!(self.card.recv(&mut packet).unwrap(), 102);
        let mac = [2, 0, 0x5e, 0x10, 0, packet[11]];
        assert_eq!(packet[..102], [[0xff; 6].as_slice(), &mac.repeat(16)].concat());
        packet[11]
    }

    /// The same, of all that have arrived.
    fn heard(&self) -> Vec<u8> {
        self.card.set_nonblocking(true).unwrap();
        let next = || self.card.peek(&mut [0]).is_ok().then(|| self.hear());
        let mut all = Vec::from_iter(std::iter::from_fn(next));
        self.card.set_nonblocking(false).unwrap();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn boot(&self) {
        rustix::net::listen(&self.service, 8).unwrap();
    }

    fn greet(&self, text: &str) -> std::net::TcpStream {
        let (mut stream, _) = self.service.accept().unwrap();
        _ = stream.write_all(text.as_bytes());
        stream
    }
}

fn start(user: &User, arguments: &[&str]) -> Child {
    user.command(arguments).stdout(Stdio::piped()).spawn().unwrap()
}

fn assert_up(waking: Child) {
    let output = waking.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stdout), &["nas: up after"]);
}

#[test]
fn each_host_gets_its_own_packet_and_its_own_result() {
    let user = User::new();
    let nas = Sleeper::new(&user, "");
    user.add_hosts("pc[2-4]", 22, "mac = '0200.5e10.000{index}'");
    user.add_hosts("printer", 22, "");
    assert_has(&user.run(&["wake", "nas", "pc*", "-x", "pc3"]), &["pc4: sent 02:00:5e:10:00:04"]);
    assert_eq!(nas.heard(), [1, 2, 4]);

    let output = user.output(&["wake", "--json", "printer", "pc2"]);
    assert_eq!(output.status.code(), Some(1));
    let text = String::from_utf8_lossy(&output.stdout);
    assert_has(&text, &[r#""status":"ok""#, r#""status":"failed""#, "no MAC address"]);
    assert_eq!(nas.heard(), [2]);

    assert_has(&user.fail(1, &["wake", "nsa"]), &["nsa: it is not in the inventory"]);
    assert_has(&user.fail(2, &["host", "set", "printer", "mac=02:00:5e"]), &["12 hex digits"]);
    assert_has(&user.fail(2, &["host", "set", "nas", "wake_address=127.0.0.1:0"]), &["port"]);
    user.run(&["host", "set", "printer", "mac=020000000005"]);
    user.add_hosts("pc77", 22, "mac = '0200.5e10.000{index}'");
    assert_has(&user.fail(2, &["check"]), &["config.toml:", "pc77", "12 hex digits"]);
}

#[test]
fn waiting_ends_when_the_port_answers_or_the_time_is_up() {
    let user = User::new();
    let nas = Sleeper::new(&user, "");
    let said = user.fail(1, &["wake", "nas", "--wait", "--timeout", "0.5"]);
    assert_has(&said, &["nas: port", "has not answered within 500ms", "02:00:5e:10:00:01"]);
    assert_eq!(nas.heard(), [1]);
    let waking = start(&user, &["wake", "nas", "--wait"]);
    nas.hear();
    nas.boot();
    assert_up(waking);
}

#[test]
fn a_proxy_command_that_starts_is_no_answer() {
    let user = User::new();
    let nas = Sleeper::new(&user, "");
    user.home.write(".ssh/config", "Host nas\n  ProxyCommand nc %h %p\n");
    user.fail(1, &["wake", "nas", "--wait", "--timeout", "1.5"]);
    nas.boot();
    let waking = start(&user, &["wake", "nas", "--wait"]);
    let _stream = nas.greet("SSH-2.0-nas\r\n");
    assert_up(waking);
}

#[test]
fn a_pane_waits_through_one_login_to_its_jump_host() {
    let user = User::new();
    let nas = Sleeper::new(&user, "protocol = 'tcp'\njump = 'gate'\nwake = true");
    let _gate = user.serve("gate", Sshd::builder().password("sesame"));
    let terminal = user.terminal(&["connect", "nas"]);
    terminal.wait_for("assword");
    terminal.send("sesame\r");
    terminal.wait_for("Waking nas");
    nas.boot();
    let _streams = [nas.greet(""), nas.greet("good morning")];
    let screen = terminal.wait_for("good morning");
    assert_has(&screen, &["nas is up after"]);
    assert_eq!(screen.matches("assword").count(), 1, "{screen}");
    assert_eq!(nas.heard(), [1]);
}

#[test]
fn a_command_host_is_waited_for_through_its_jump_host_and_never_directly() {
    let user = User::new();
    let nas = Sleeper::new(&user, "protocol = 'command'\ncommand = 'cat'\njump = 'gate'");
    let gate = user.serve("gate", Sshd::builder().authorize(&user.key()));
    nas.boot();
    assert_up(start(&user, &["wake", "nas", "--wait"]));
    assert_has(&gate.log(), &["Accepted publickey"]);

    std::fs::remove_file(user.home.path().join(".ssh/id_ed25519")).unwrap();
    assert_has(&user.fail(1, &["wake", "nas", "--wait"]), &["jump host gate"]);
}

#[test]
fn ctrl_c_gives_up_and_only_those_who_ask_wake_a_host() {
    let user = User::new();
    let nas = Sleeper::new(&user, "");
    user.add_hosts("printer", 22, "");
    assert_has(&user.fail(2, &["connect", "-d", "--wake", "printer"]), &["printer", "`mac`"]);
    user.fail(255, &["exec", "nas", "--", "true"]);
    assert_eq!(nas.heard(), [0; 0]);
    let terminal = user.terminal(&["connect", "--wake", "nas"]);
    terminal.wait_for("Ctrl-C gives up");
    terminal.send("\x03");
    terminal.wait_for("nas: cancelled");
    assert_eq!(nas.heard(), [1]);
}

#[test]
fn a_host_that_was_turned_off_is_not_woken_by_reconnecting() {
    let user = User::new();
    let nas = Sleeper::new(&user, "protocol = 'tcp'\nwake = true\nreconnect = true");
    nas.boot();
    let terminal = user.terminal(&["connect", "nas"]);
    let (_probe, stream) = (nas.greet(""), nas.greet("first"));
    terminal.wait_for("first");
    assert_eq!(nas.heard(), [1]);
    sockopt::set_socket_linger(&stream, Some(std::time::Duration::ZERO)).unwrap();
    drop(stream);
    let _stream = nas.greet("second");
    terminal.wait_for("second");
    assert_eq!(nas.heard(), [0; 0]);
}

#[test]
fn the_manager_wakes_the_marked_hosts_and_names_those_that_it_cannot() {
    let user = User::new();
    let nas = Sleeper::new(&user, "");
    user.add_hosts("printer", 22, "");
    let terminal = user.terminal(&["pick"]);
    terminal.wait_for("02:00:5e:10:00:01");
    terminal.send("\x01");
    terminal.wait_for("2 marked");
    terminal.send("\x1a");
    terminal.wait_for("Sent the wake packet to nas. printer cannot be woken");
    assert_eq!(nas.heard(), [1]);
}
