//! Keep-alives and new keys come when they should, and disturb nothing.

use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread::spawn;
use std::time::Duration;

use sessmux_harness::{Sshd, wait_until};

use super::{assert_answers, wait_for_keepalives};
use crate::user::User;

/// Forwards one connection, and cuts it once the client has been silent for 10 seconds.
fn impatient_firewall(target: u16) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    spawn(move || {
        let (near, _) = listener.accept().unwrap();
        let far = TcpStream::connect(("127.0.0.1", target)).unwrap();
        near.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| copy(&mut &far, &mut &near));
            _ = copy(&mut &near, &mut &far);
            _ = (near.shutdown(Shutdown::Both), far.shutdown(Shutdown::Both));
        });
    });
    port
}

#[test]
fn keepalives_carry_an_idle_link_through_a_firewall_that_cuts_the_silent() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    for (name, interval) in [("kept", 2), ("silent", 0)] {
        let port = impatient_firewall(sshd.port());
        user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(port));
        user.append(".ssh/config", &format!("Host {name}\nServerAliveInterval {interval}\n"));
        user.add_hosts(name, port, "");
        user.run(&["connect", "-d", name]);
        assert_answers(&user, name, "before");
    }
    user.wait_for_panes("state", &["live", "ended"]);
    assert_answers(&user, "kept", "after");
}

#[test]
fn output_is_exact_over_many_new_keys_with_or_without_compression() {
    let numbers = String::from_iter((1..=500_000).map(|number| format!("{number}\r\n")));
    for compression in ["yes", "no"] {
        let user = User::new();
        let sshd = Sshd::builder().authorize(&user.key()).config("LogLevel DEBUG1");
        let sshd = sshd.config("RekeyLimit 64K").start();
        user.append(".ssh/known_hosts", &sshd.known_hosts_line());
        user.add_hosts("web1", sshd.port(), "log = { file = '~/raw', format = 'raw' }");
        let command = "RemoteCommand seq 500000; echo end; cat";
        user.append(
            ".ssh/config",
            &format!("Compression {compression}\nRekeyLimit 64K\n{command}"),
        );
        user.run(&["connect", "-d", "web1"]);
        wait_until("the last line", || user.home.read("raw").ends_with("end\r\n"));
        assert!(user.home.read("raw") == format!("{numbers}end\r\n"));
        assert_eq!(user.panes("state"), ["live"]);
        assert!(sshd.log().matches("SSH2_MSG_NEWKEYS received").count() > 1);
        assert_eq!(sshd.log().contains("compression: zlib@openssh.com"), compression == "yes");
    }
}

#[test]
fn no_keepalive_ends_a_login_while_the_user_thinks() {
    let user = User::new();
    // Its keep-alives tell when those of the login would have run out.
    let clock = Sshd::builder().authorize(&user.key()).config("LogLevel DEBUG1");
    let clock = user.serve("clock", clock);
    let sshd = Sshd::builder().password_without_pam("hunter2").start();
    user.add_hosts("web1", sshd.port(), "");
    user.home.write(".ssh/config", "ServerAliveInterval 1\nServerAliveCountMax 6\n");
    user.run(&["connect", "-d", "clock"]);
    let terminal = user.terminal(&["connect", "web1"]);
    for (question, answer) in [("SHA256:", "yes\r"), ("Password for", "hunter2\r")] {
        terminal.wait_for(question);
        wait_for_keepalives(&clock, 8);
        terminal.send(answer);
    }
    terminal.wait_for(Sshd::PROMPT);
    assert_eq!(sshd.log().matches("Connection from").count(), 1);
}
