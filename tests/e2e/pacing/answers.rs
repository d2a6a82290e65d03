//! Hosts whose answers could mislead a paste.

use std::time::Duration;

use sessmux_harness::{Device, Socket};

use super::CAREFUL;
use crate::user::{User, assert_has};

/// Gives the error of a paste of `lines`, which `host` answers.
fn stopped(settings: &str, lines: &str, host: impl FnOnce(&Device)) -> String {
    let (mut user, socket) = (User::new(), Socket::listen());
    user.set("PW", "correct-horse-battery-staple-and-some-more-words-to-be-long");
    user.add_hosts("sw1", socket.port(), &format!("protocol = 'tcp'\n{CAREFUL}\n{settings}"));
    user.run(&["connect", "-d", "sw1"]);
    let device = socket.accept();
    device.send("sw1#");
    user.wait_in("sw1", "sw1#");
    user.home.write("lines", lines);
    std::thread::scope(|scope| {
        let error = scope.spawn(|| user.fail(1, &["paste", "-t", "sw1", "lines"]));
        host(&device);
        error.join().unwrap()
    })
}

#[test]
fn a_second_prompt_for_one_line_does_not_let_the_next_but_one_go() {
    let error = stopped("", "one\nbad\nnever\n", |device| {
        device.expect("one\r");
        device.send("one\r\nsw1#");
        device.expect("bad\r");
        device.send("\r\nsw1#");
        device.pause(Duration::from_millis(50));
        device.send("bad\r\n% Invalid input\r\nsw1#");
    });
    assert_has(&error, &["line 2 failed", "sent up to line 2 of 3"]);
}

#[test]
fn a_long_error_is_not_cut_inside_a_secret_before_it_is_masked() {
    let steps = "login = [{ expect = '#', secret = { env = 'PW' } }]";
    let error = stopped(steps, "bad\nnever\n", |device| {
        let secret = String::from_utf8(device.read_until("\r")).unwrap();
        device.send("\r\nsw1#");
        device.expect("bad\r");
        device.send(format!("bad\r\n% Invalid {} {secret}\nsw1#", "x".repeat(90)));
    });
    assert_has(&error, &["line 1 failed"]);
    assert!(!error.contains("correct"), "{error}");
}
