//! Telnet, raw TCP and serial ports, and the terminal settings of any host.

mod login;
mod serial;
mod telnet;
mod terminal;

use sessmux_harness::{Device, Socket, Telnetd, Terminal};

use crate::user::User;

/// A user with the host `sw` at `port`.
fn user_of(protocol: &str, port: u16, more: &str) -> User {
    let mut user = User::new();
    user.set("PW", Telnetd::PASSWORD);
    user.add_hosts("sw", port, &format!("protocol = '{protocol}'\nauto_login = false\n{more}"));
    user
}

/// A terminal that is connected to a device.
fn connect(protocol: &str, more: &str) -> (User, Socket, Terminal, Device) {
    let socket = Socket::listen();
    let user = user_of(protocol, socket.port(), more);
    let terminal = user.terminal(&["connect", "sw"]);
    let device = socket.accept();
    user.wait_for_panes("state", &["live"]);
    (user, socket, terminal, device)
}
