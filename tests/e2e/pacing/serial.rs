//! A paste to a slow serial console that is unplugged halfway.

use std::process::{Child, Command, Stdio};

use sessmux_harness::wait_until;

use super::device::Device;
use super::numbered;
use crate::user::{User, assert_has};

struct Adapter(Child);

impl Drop for Adapter {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn lines_keep_their_order_and_the_loss_of_the_port_is_reported() {
    let user = User::new();
    let device = Device::slow(&user, "far-end", "");
    let port = user.home.path().join("tty");
    let ends = [
        format!("pty,raw,echo=0,link={}", port.display()),
        format!("tcp:127.0.0.1:{},nodelay", device.port()),
    ];
    let adapter = Adapter(Command::new("socat").args(ends).spawn().expect("socat is installed"));
    wait_until("the port", || port.exists());
    user.config(&format!(
        "[hosts.console]\nprotocol = 'serial'\naddress = {port:?}\nline_delay = '20ms'\n"
    ));
    user.run(&["connect", "-d", "console"]);
    user.home.write("lines", numbered(3000, "\n"));
    let mut command = user.command(&["paste", "-t", "console", "lines"]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until("150 lines", || device.heard().contains("v150\r"));
    drop(adapter);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let parts = ["console: the session ended", "of 3000, but the last ones may not have arrived"];
    assert_has(&String::from_utf8_lossy(&output.stderr), &parts);
    assert!(numbered(3000, "\r").starts_with(&device.heard()));
}
