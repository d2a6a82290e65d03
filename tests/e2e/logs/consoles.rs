use sessmux_harness::{Cable, Device, Socket};

use super::{body, wait_in_file};
use crate::user::User;

const SETTINGS: &str = "encoding = 'gbk'\nlog = '~/log'\npassword = { env = 'PW' }";

fn user() -> User {
    let mut user = User::new();
    user.set("PW", "sesame-77");
    user
}

/// Echoes the stored password, and then prints GBK, a byte at a time.
fn log_in(device: &Device, enter: &str) {
    device.send("Password: ");
    device.read_until(format!("sesame-77{enter}"));
    b"sesame-77\r\n\xd6\xd0\xce\xc4\r\nsw#".iter().for_each(|byte| device.send([*byte]));
}

#[test]
fn a_telnet_log_has_no_negotiation_and_no_password_but_the_local_echo() {
    let (user, socket) = (user(), Socket::listen());
    let more = format!("protocol = 'telnet'\nlocal_echo = true\n{SETTINGS}");
    user.add_hosts("sw", socket.port(), &more);
    let terminal = user.terminal(&["connect", "sw"]);
    let device = socket.accept();
    device.send(b"hel\xff\xfb\x03lo\r\n");
    log_in(&device, "\r\n");
    terminal.wait_for("sw#");
    terminal.send("enable\r");
    device.expect("enable\r\n");
    terminal.wait_for("sw#enable");
    device.send("Password: ");
    terminal.wait_for("sw#enable\nPassword:");
    terminal.send("typed-88\r");
    device.expect("typed-88\r\n");
    device.send("end\r\n");
    let log = wait_in_file(&user, "log", "\nend\n");
    let lines = ["hello", "Password: ***", "中文", "sw#enable", "Password:", "end"];
    assert!(body(&log).ends_with(&lines), "{log}");
}

#[test]
fn a_serial_log_hides_the_password_and_goes_on_after_an_unplug() {
    let user = user();
    let path = user.home.path().join("ttyUSB0");
    let cable = Cable::plug_in(&path);
    user.config(&format!("[hosts.sw]\nprotocol = 'serial'\naddress = {path:?}\n{SETTINGS}"));
    user.run(&["connect", "-d", "sw"]);
    user.wait_for_panes("state", &["live"]);
    log_in(&cable.device, "\r");
    user.wait_in("sw", "sw#");
    drop(cable);
    user.wait_for_panes("state", &["connecting"]);
    let cable = Cable::plug_in(&path);
    user.wait_for_panes("state", &["live"]);
    cable.device.send("again sesame-77\r\n");
    let log = wait_in_file(&user, "log", "again ***\n");
    assert!(log.contains("Password: ***\n中文\nsw#\n") && !log.contains("sesame"), "{log}");
}
