use std::time::Duration;

use sessmux_harness::{Device, Socket, Telnetd, Terminal};

use crate::user::{User, assert_has, wait_for_count};

/// Longer than a question must stand to be answered.
const PAUSE: Duration = Duration::from_millis(700);
const PASSWORD: &str = "password = { env = 'PW' }";

fn user_of(protocol: &str, port: u16, password: &str, more: &str) -> User {
    let mut user = User::new();
    user.set("PW", password);
    user.add_hosts("sw", port, &format!("protocol = '{protocol}'\n{more}"));
    user
}

fn connect(protocol: &str, more: &str) -> (User, Socket, Terminal, Device) {
    let socket = Socket::listen();
    let user = user_of(protocol, socket.port(), "hunter2", more);
    let terminal = user.terminal(&["connect", "sw"]);
    let device = socket.accept();
    (user, socket, terminal, device)
}

#[test]
fn telnetd_is_logged_in_to_by_a_pane_and_a_script() {
    let telnetd = Telnetd::start();
    let user = user_of("telnet", telnetd.port(), Telnetd::PASSWORD, PASSWORD);
    user.run(&["connect", "-d", "sw"]);
    user.run(&["send", "-t", "sw", "--enter", "printf Password:; read a; echo \"<$a>\""]);
    user.wait_in("sw", "\nPassword:");
    user.run(&["send", "-t", "sw", "--enter", "typed"]);
    user.wait_in("sw", "<typed>");
    user.home.write("a.lua", "print(session:cmd('echo $((6*7))'))");
    assert_eq!(user.run(&["run", "a.lua", "sw"]), "42\n");
    assert_eq!(telnetd.attempts(), "tester open sesame\n".repeat(2));
}

#[test]
fn a_refused_password_is_sent_once() {
    let telnetd = Telnetd::start();
    let user = user_of("telnet", telnetd.port(), "wrong", PASSWORD);
    let terminal = user.terminal(&["connect", "sw"]);
    terminal.wait_for("password was refused");
    wait_for_count(&terminal, "box login:", 2);
    user.home.write("a.lua", "print('ran')");
    let output = user.output(&["run", "--json", "a.lua", "sw"]);
    assert_has(&String::from_utf8_lossy(&output.stdout), &[r#""status":"auth""#]);
    assert_eq!(telnetd.attempts(), "tester wrong\n".repeat(2));
}

#[test]
fn a_banner_is_no_prompt_and_the_steps_follow_the_login() {
    let steps = "prompt = '[>#] ?$'\nlogin = [{ expect = '>$', send = \"enable\\r\" }]";
    let (_user, _socket, _terminal, device) = connect("telnet", &format!("{PASSWORD}\n{steps}"));
    for text in ["########", "\r\n# Never share your password:", " #\r\ndebug>", "\r\nLast login:"]
    {
        device.send(text);
        device.pause(PAUSE);
    }
    device.send(" Monday\r\nUsername: ");
    device.expect("tester\r\n");
    device.send("Password: ");
    device.expect("hunter2\r\n");
    device.send("\r\nsw>");
    device.expect("enable\r\n");
}

#[test]
fn an_expired_password_is_left_to_the_user_and_a_doubtful_one_is_not_sent_again() {
    let (_user, socket, terminal, device) =
        connect("telnet", &format!("{PASSWORD}\nreconnect = true"));
    device.send("Password: ");
    device.expect("hunter2\r\n");
    device.send("\r\nIt has expired.\r\nOld password: ");
    device.pause(PAUSE);
    drop(device);
    let device = socket.accept();
    device.send("Password: ");
    terminal.wait_for("may have been refused");
    terminal.send("mine\r");
    device.expect("mine\r\n");
}

#[test]
fn steps_that_log_in_by_themselves_are_left_to_it() {
    let steps = "login = [{ expect = 'login:', send = \"admin\\r\" }]";
    let (_user, _socket, _terminal, device) = connect("telnet", &format!("{PASSWORD}\n{steps}"));
    device.send("login: ");
    device.expect("admin\r\n");
}

#[test]
fn a_console_is_woken_and_asked_in_its_own_words() {
    let more = "login = [{ send = \"\\r\" }]\nuser_prompt = 'Who\\? $'\npassword_prompt = 'Key> $'";
    let (_user, _socket, terminal, device) =
        connect("tcp", &format!("{PASSWORD}\nlocal_echo = true\n{more}"));
    device.expect("\r");
    device.send("Who? ");
    device.expect("tester\r");
    device.send("Key> ");
    device.expect("hunter2\r");
    device.send("\r\nsw#");
    assert!(!terminal.wait_for("sw#").contains("hunter2"));
}

#[test]
fn an_inherited_password_reaches_no_stranger_and_no_console() {
    let socket = Socket::listen();
    let user = user_of("tcp", socket.port(), "hunter2", &format!("[defaults]\n{PASSWORD}"));
    let port = socket.port();
    for name in ["sw".into(), format!("telnet://127.0.0.1:{port}"), format!("telnet://sw:{port}")] {
        user.run(&["connect", "-d", "-s", "one", &name]);
        let device = socket.accept();
        device.send("Password: ");
        user.wait_in("one", "Password:");
        device.pause(PAUSE);
        user.run(&["kill-server"]);
    }
}
