use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use rustix::process::Signal;
use sessmux_harness::{Agent, DEADLINE, Relay, Sshd, wait_until};

use crate::user::{User, assert_has, signal};

const LOCAL: &str = "127.0.0.1";
/// No other tests listen on this address, so a port that is let go for a moment stays free.
const APART: &str = "127.0.0.2";

/// What the tunnels lead to. It greets the first hundred callers.
fn service() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        listener.incoming().take(100).flatten().for_each(|mut caller| _ = caller.write_all(b"hi"));
    });
    address
}

fn greets(address: &str, port: &str) -> bool {
    let heard = TcpStream::connect(format!("{address}:{port}")).and_then(|stream| {
        stream.set_read_timeout(Some(DEADLINE))?;
        std::io::read_to_string(stream)
    });
    heard.is_ok_and(|greeting| greeting == "hi")
}

fn is_free(port: &str) -> bool {
    TcpListener::bind(format!("{APART}:{port}")).is_ok()
}

fn take_port(address: &str) -> (TcpListener, String) {
    let listener = TcpListener::bind((address, 0)).unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    (listener, port)
}

/// A user whose host `web1` has these settings, and lies behind a relay.
fn scene(settings: &str) -> (User, Sshd, Relay) {
    let user = User::new();
    let sshd =
        Sshd::builder().authorize(&user.key()).config("GatewayPorts clientspecified").start();
    let relay = Relay::to(sshd.port());
    user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("web1", relay.port(), settings);
    (user, sshd, relay)
}

struct Foreground(Child);

impl Foreground {
    /// Gives the first two ports that it prints.
    fn start(user: &User, arguments: &[&str]) -> (Self, [String; 2]) {
        let mut command = user.command(&[&["tunnel", "web1"], arguments].concat());
        let mut own = Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(own.0.stdout.as_mut().unwrap()).lines();
        let ports = [(); 2].map(|()| lines.next().unwrap().unwrap());
        (own, ports)
    }

    fn ends_with(mut self, status: i32) -> String {
        wait_until("the tunnel to end", || self.0.try_wait().unwrap().is_some());
        let said = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(status), "{said}");
        said
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_foreground_tunnel_needs_no_server_and_ends_cleanly() {
    let service = service();
    let (user, sshd, relay) = scene(&format!("forward = ['R 0:{service}']"));
    let arguments = ["-L", &format!("0:{service}"), "-D", "./socks"];
    let (tunnel, [here, there]) = Foreground::start(&user, &arguments);
    assert!(greets(LOCAL, &here) && greets(LOCAL, &there) && !user.socket().exists());
    let mut still_open = TcpStream::connect(format!("127.0.0.1:{here}")).unwrap();
    still_open.read_exact(&mut [0; 2]).unwrap();
    signal(tunnel.0.id(), Signal::TERM);
    let said = tunnel.ends_with(143);
    assert_has(
        &said,
        &[&format!("here at localhost:{here}"), &format!("host at localhost:{there}")],
    );
    assert!(!user.home.path().join("socks").exists());
    wait_until("the goodbye", || sshd.log().contains("closed by the user"));

    let (tunnel, _) = Foreground::start(&user, &arguments);
    relay.cut();
    assert_has(&tunnel.ends_with(1), &["web1: connection lost"]);
}

#[test]
fn a_foreground_tunnel_reconnects_on_the_same_ports() {
    let service = format!("{APART}:0:{}", service());
    let (user, _sshd, relay) = scene("reconnect = true");
    let (tunnel, ports) = Foreground::start(&user, &["-L", &service, "-R", &service]);
    relay.cut();
    wait_until("a new connection", || relay.connections() == 2);
    wait_until("the forwards", || ports.iter().all(|port| greets(APART, port)));
    signal(tunnel.0.id(), Signal::INT);
    assert_has(&tunnel.ends_with(130), &["trying again"]);
}

#[test]
fn mistakes_are_refused() {
    let (user, _sshd, _relay) = scene("reconnect = true");
    let (_taken, port) = take_port(LOCAL);
    assert_has(&user.fail(1, &["tunnel", "web1", "-D", &port]), &["web1", &port, "in use"]);
    assert_has(&user.fail(2, &["tunnel", "web1"]), &["no forwards"]);
    assert_has(&user.fail(2, &["tunnel", "web1", "-L", "80"]), &["PORT:HOST:PORT"]);
    user.run(&["new", "-d", "-s", "local"]);
    assert_has(&user.fail(2, &["tunnel", "-D", "0"]), &["-t"]);
    assert_has(&user.fail(1, &["tunnel", "-t", "local", "-D", "0"]), &["no SSH connection"]);
}

#[test]
fn forwards_are_added_to_a_pane_and_survive_its_reconnections() {
    let service = service();
    let (user, _sshd, relay) = scene("reconnect = true");
    let tunnel = |more: &[&str]| user.run(&[&["tunnel", "-t", "web1"], more].concat());
    user.run(&["connect", "-d", "web1"]);
    let any = format!("{APART}:0:{service}");
    let ports = tunnel(&["-L", &any, "-R", &any]);
    let (here, there) = ports.trim().split_once('\n').unwrap();
    let listed =
        format!("L {APART}:{here}:{service}\tlistening\nR {APART}:{there}:{service}\tlistening\n");
    user.fail(1, &["tunnel", "-t", "web1", "-D", "0", "-D", &format!("{APART}:{here}")]);
    assert_eq!(tunnel(&[]), listed);

    relay.cut();
    wait_until("the forwards again", || relay.connections() == 2 && tunnel(&[]) == listed);
    assert!(greets(APART, here) && greets(APART, there));
    tunnel(&["--remove", "-R", &format!("{APART}:{there}:{service}")]);
    wait_until("the host to let go", || is_free(there));
    assert_has(
        &user.fail(1, &["tunnel", "-t", "web1", "--remove", "-D", "0"]),
        &["no forward D 0"],
    );
    user.run(&["reconnect", "-t", "web1", "--force"]);
    wait_until("one forward", || tunnel(&[]) == format!("L {APART}:{here}:{service}\tlistening\n"));
    user.run(&["close", "-t", "web1"]);
    wait_until("the port to be free", || is_free(here));
}

#[test]
fn a_second_pane_takes_the_ports_over_in_silence() {
    let (service, [here, there]) = (service(), [APART; 2].map(take_port).map(|(_, port)| port));
    let forwards =
        format!("forward = ['L {APART}:{here}:{service}', 'R {APART}:{there}:{service}']");
    let (user, _sshd, _relay) = scene(&forwards);
    for name in ["first", "second"] {
        user.run(&["connect", "-d", "-s", name, "web1"]);
        assert!(!user.wait_in(name, Sshd::PROMPT).contains("forward"));
    }
    let count = |state| user.run(&["tunnel", "-t", "second"]).matches(state).count();
    assert_eq!(count("held by another pane"), 2);
    user.run(&["kill", "first"]);
    wait_until("the handover", || count("listening") == 2);
    assert!(greets(APART, &here) && greets(APART, &there));
}

#[test]
fn a_failed_forward_ends_its_pane_only_if_told_to() {
    let (_taken, port) = take_port(LOCAL);
    let (user, _sshd, _relay) = scene(&format!("forward = ['D {port}']"));
    user.run(&["connect", "-d", "-s", "lenient", "web1"]);
    assert_has(&user.wait_in("lenient", Sshd::PROMPT), &["cannot forward", &port]);
    assert_has(&user.run(&["tunnel", "-t", "lenient"]), &["failed", "in use"]);
    user.home.write(".ssh/config", "ExitOnForwardFailure yes\n");
    user.run(&["connect", "-d", "-s", "strict", "web1"]);
    user.wait_for_panes("state", &["live", "ended"]);
    user.wait_in("strict", "cannot forward");
}

#[test]
fn the_agent_is_lent_only_if_asked_and_follows_the_newest_attach() {
    let (mut user, sshd, relay) = scene("");
    user.add_hosts("trusted", relay.port(), "forward_agent = true");
    let (first, second) = (Agent::start(), Agent::start());
    let keys = ["a", "b", "limited"].map(|name| user.home.key(name));
    first.add(&keys[0]);
    second.add(&keys[1]);
    // Only an agent that is told of the forwarding hides a key that is limited to one host.
    let known = user.home.write("known", format!("elsewhere {}\n", sshd.host_key().public()));
    let mut add = std::process::Command::new("ssh-add");
    add.env("SSH_AUTH_SOCK", second.socket()).args(["-q", "-h", "elsewhere", "-H"]).arg(known);
    assert!(add.arg(keys[2].path()).status().unwrap().success());

    user.set("SSH_AUTH_SOCK", first.socket().to_str().unwrap());
    user.run(&["connect", "-d", "web1", "trusted"]);
    user.run(&["send", "-t", "web1", "--enter", "echo socket=${SSH_AUTH_SOCK-none}"]);
    user.wait_in("web1", "socket=none");
    user.run(&["send", "-t", "trusted", "--enter", "ssh-add -l"]);
    user.wait_in("trusted", &keys[0].fingerprint());

    drop(first);
    user.set("SSH_AUTH_SOCK", second.socket().to_str().unwrap());
    let terminal = user.terminal(&["attach"]);
    terminal.wait_for("trusted");
    user.run(&["send", "-t", "trusted", "--enter", "ssh-add -l; echo listed-$?"]);
    let screen = user.wait_in("trusted", "listed-0");
    assert!(screen.contains(&keys[1].fingerprint()) && !screen.contains(&keys[2].fingerprint()));
}
