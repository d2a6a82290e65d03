use sessmux_harness::{ProxyServer, Relay, Socket, Sshd, Telnetd, Terminal};

use super::{connect, user_of};
use crate::user::{User, assert_has, paste, wait_for_count};

fn log_in(terminal: &Terminal) {
    terminal.wait_until("the login", |screen| screen.contains("box login:"));
    terminal.send("tester\r");
    terminal.wait_for("Password:");
    terminal.send(format!("{}\r", Telnetd::PASSWORD));
    terminal.wait_for(Telnetd::PROMPT);
}

#[test]
fn telnetd_learns_the_terminal_and_echoes_once() {
    let telnetd = Telnetd::start();
    let user = user_of("telnet", telnetd.port(), "term = 'vt220'");
    let terminal = user.terminal(&["connect", "sw"]);
    log_in(&terminal);
    terminal.send("echo \"$TERM $(stty size) é中\"\r");
    let screen = terminal.wait_for("vt220 23 80 é中");
    assert_has(&screen, &["telnet$ echo \"$TERM $(stty size) é中\"\nvt220"]);
    terminal.resize(255, 30);
    user.wait_for_panes("columns", &[255]);
    terminal.send("stty size; printf 'a\\377b\\n'; sleep 600\r");
    terminal.wait_for("29 255\na\u{fffd}b");
    user.run(&["break", "-t", "sw"]);
    wait_for_count(&terminal, "telnet$", 3);
    terminal.send("exit\r");
    terminal.wait_for("closed by the host");
}

#[test]
fn negotiation_ends_however_it_is_split_and_keys_arrive_at_once() {
    let (user, _socket, terminal, device) = connect("telnet", "");
    for byte in *b"\xff\xfd\x01" {
        device.send([byte]);
    }
    device.expect(b"\xff\xfc\x01\xff\xfd\x01\xff\xfd\x03\xff\xfb\x18\xff\xfb\x1f");
    device.send(b"\xff\xfb\x01\xff\xfb\x01\xff\xfb\x03\xff\xfe\x18\xff\xfd\x1f\xff\xfd\x1fsw>");
    device.expect(b"\xff\xfa\x1f\0\x50\0\x17\xff\xf0");
    terminal.resize(255, 24);
    device.expect(b"\xff\xfa\x1f\0\xff\xff\0\x17\xff\xf0");
    terminal.send("x\x19");
    device.expect("x\x19");
    device.send("x!");
    terminal.wait_for("sw>x!");
    terminal.send("\r");
    device.expect("\r\n");
    user.run(&["break", "-t", "sw"]);
    device.expect(b"\xff\xf3");

    device.send(b"\xff\xfc\x01");
    device.expect(b"\xff\xfe\x01");
    terminal.send("mine");
    terminal.wait_for("sw>x!mine");
}

#[test]
fn raw_tcp_changes_no_byte_and_takes_a_large_paste() {
    let (user, _socket, terminal, device) = connect("tcp", "");
    device.send(b"\xff\xfd\x01ok");
    terminal.wait_for("\u{fffd}\u{fffd}ok");
    let text = "0123456789abcde\r".repeat(20_000) + "end";
    terminal.send(paste(text.as_bytes()));
    assert!(device.read_until("end") == text.as_bytes());
    assert_has(&user.fail(1, &["break", "-t", "sw"]), &["needs telnet or a serial port"]);
    drop(device);
    terminal.wait_for("closed by the host");
}

#[test]
fn both_go_through_jump_hosts_and_proxies() {
    let (user, telnetd, socket) = (User::new(), Telnetd::start(), Socket::listen());
    let bastion = user.serve("gate", Sshd::builder().authorize(&user.key()));
    let proxy = ProxyServer::socks5(None);
    let routes = ["jump = 'gate'".into(), format!("proxy = 'socks5://127.0.0.1:{}'", proxy.port())];
    for (index, route) in routes.iter().enumerate() {
        let (telnet, tcp) = (format!("telnet{index}"), format!("tcp{index}"));
        user.add_hosts(&telnet, telnetd.port(), &format!("protocol = 'telnet'\n{route}"));
        user.add_hosts(&tcp, socket.port(), &format!("protocol = 'tcp'\n{route}"));
        user.run(&["connect", "-d", &telnet, &tcp]);
        let device = socket.accept();
        user.run(&["send", "-t", &tcp, "--enter", "hello"]);
        device.expect("hello\r");
        user.wait_in(&telnet, "box login: tester\nPassword:");
    }
    assert_eq!(bastion.log().matches("Accepted publickey").count(), 1);
    assert_has(&proxy.log(), &[&format!(":{}", telnetd.port()), &format!(":{}", socket.port())]);
}

#[test]
fn a_cut_is_reconnected_and_a_logout_is_not() {
    let telnetd = Telnetd::start();
    let relay = Relay::to(telnetd.port());
    let user = user_of("telnet", relay.port(), "reconnect = true");
    let terminal = user.terminal(&["connect", "sw"]);
    terminal.wait_for("box login:");
    relay.cut();
    terminal.wait_for("Reconnecting");
    wait_for_count(&terminal, "box login:", 2);
    log_in(&terminal);
    terminal.send("exit\r");
    user.wait_for_panes("state", &["ended"]);

    let (_user, socket, _terminal, device) = connect("tcp", "reconnect = true");
    drop(device);
    socket.accept();
}

#[test]
fn the_commands_without_a_pane_know_these_protocols() {
    let (user, telnetd) = (User::new(), Telnetd::start());
    let url = format!("telnet://127.0.0.1:{}", telnetd.port());
    assert_has(&user.run(&["trace", &url]), &["remote echo", "window size 80x24", "came"]);
    assert_has(&user.fail(255, &["exec", &url, "--", "id"]), &["needs SSH", "sessmux run"]);
    user.add_hosts("sw", 1, "protocol = 'telnet'");
    assert_has(&user.fail(1, &["cp", "sw:a", "."]), &["needs SSH", "telnet"]);
    assert_has(&user.fail(1, &["trace", "sw"]), &["cannot reach", "telnetd"]);
    let hosts = user.json(&["hosts", "--json", "telnet://a", "serial:///dev/ttyUSB0?baud=300"]);
    let field = |name: &str| Vec::from_iter(hosts.iter().map(|it| it[name].to_string())).join(" ");
    assert_eq!(field("address"), r#""/dev/ttyUSB0" "a""#);
    assert_eq!(field("port"), "null 23");
}

#[test]
fn a_url_is_saved_and_reconnected_as_itself() {
    let (user, socket) = (User::new(), Socket::listen());
    user.run(&["connect", "-d", "-s", "lab", &format!("tcp://127.0.0.1:{}", socket.port())]);
    drop(socket.accept());
    user.wait_for_panes("state", &["ended"]);
    user.run(&["reconnect", "-t", "lab"]);
    let _second = socket.accept();
    user.run(&["save", "lab"]);
    user.run(&["kill-server"]);
    user.run(&["open", "-d", "lab"]);
    let device = socket.accept();
    user.run(&["send", "-t", "lab", "raw"]);
    device.expect("raw");
}
