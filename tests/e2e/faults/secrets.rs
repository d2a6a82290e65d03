//! A secret reaches whom it is for, and what keeps it from opening is told.

use std::io::copy;
use std::net::TcpStream;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;

use sessmux_harness::{Keepass, Socket, Sshd, descendants};

use crate::user::{User, assert_has};

#[test]
fn a_proxy_gets_the_name_that_only_it_knows_and_no_argument_holds_its_password() {
    let (user, socket) = (User::new(), Socket::listen());
    let sshd = Sshd::builder().authorize(&user.key()).start();
    user.home.write(".ssh/known_hosts", format!("far.invalid {}\n", sshd.host_key().public()));
    user.home.write("pw", "hunter2");
    user.config(&format!(
        "[hosts.far]\naddress = 'far.invalid'\nuser = 'tester'\n\
         proxy = 'socks5://ann@127.0.0.1:{}'\nproxy_password = {{ file = '~/pw' }}\n",
        socket.port()
    ));
    user.run(&["connect", "-d", "far"]);

    let proxy = socket.accept();
    proxy.read_until("\x05\x02");
    proxy.read_until("\x02");
    proxy.send("\x05\x02");
    proxy.expect("\x01\x03ann\x07hunter2");
    proxy.send("\x01\0");
    proxy.expect("\x05\x01\0\x03\x0bfar.invalid\0\x16");
    proxy.send("\x05\0\0\x01\0\0\0\0\0\0");
    let near = TcpStream::from(proxy.as_fd().try_clone_to_owned().unwrap());
    let far = TcpStream::connect(("127.0.0.1", sshd.port())).unwrap();
    for (from, to) in [(&near, &far), (&far, &near)] {
        let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        std::thread::spawn(move || copy(&mut from, &mut to));
    }
    user.wait_in("far", Sshd::PROMPT);

    let server = user.server_pid().cast_signed();
    for pid in descendants(server).into_iter().chain([server]) {
        let arguments = std::fs::read_to_string(format!("/proc/{pid}/cmdline"));
        assert!(!arguments.unwrap_or_default().contains("hunter2"));
    }
}

#[test]
fn a_password_that_is_echoed_byte_by_byte_is_in_no_log_even_at_the_highest_level() {
    const MARKER: &str = "Zq7marker9Xw";
    let (mut user, socket) = (User::new(), Socket::listen());
    user.set("SESSMUX_LOG", "trace");
    user.set("PW", MARKER);
    let table = "protocol = 'telnet'\nauto_login = false\nlog = '~/logs/sw'\n\
                 login = [{ expect = 'Password:', secret = { env = 'PW' } }]";
    user.add_hosts("sw", socket.port(), table);
    user.run(&["connect", "-d", "sw"]);
    let device = socket.accept();
    device.send("\u{1b}[mPassword: ");
    device.read_until(MARKER);
    for end in 1..=MARKER.len() {
        device.send(&MARKER[end - 1..end]);
        user.wait_in("sw", &format!("Password: {}", &MARKER[..end]));
    }
    device.send("\r\nsw# ");
    user.wait_in("sw", "sw#");
    user.run(&["kill-server"]);
    assert_has(&user.home.read("logs/sw"), &["Password: ***"]);

    let hex = String::from_iter(MARKER.bytes().map(|byte| format!("{byte:02x}")));
    let decimal = String::from_iter(MARKER.bytes().map(|byte| byte.to_string()));
    let everything = format!("{}/**/*", user.home.path().display());
    let files = glob::glob(&everything).unwrap().map(Result::unwrap).filter(|it| it.is_file());
    let mut logs = 0;
    for file in files {
        let text = user.home.read(&file).replace([' ', ','], "").to_lowercase();
        for form in [&MARKER.to_lowercase(), &hex, &decimal] {
            assert!(!text.contains(form), "{form} is in {file:?}");
        }
        if file.ends_with("logs/sw") || file.extension().is_some_and(|it| it == "log") {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
            logs += 1;
        }
    }
    assert_eq!(logs, 2);
}

#[test]
fn a_wrong_password_a_missing_key_file_and_a_later_format_are_told_apart() {
    let user = User::new();
    let sshd = Sshd::builder().password_without_pam("hunter2").start();
    user.append(".ssh/known_hosts", &sshd.known_hosts_line());
    let (key, entry) = ("key.keyx", Keepass::entry("web1", &[("Password", "hunter2")]));
    let vault = Keepass::create(&user.home, Some("pw"), Some(&user.home.path().join(key)), &entry);
    let mut later = std::fs::read(vault.path()).unwrap();
    // The major version.
    later[10] = 5;
    user.home.write("later.kdbx", later);

    for (file, key, password, fault) in [
        ("vault.kdbx", key, "pw", None),
        ("vault.kdbx", key, "wrong", Some("the password or the key file")),
        ("vault.kdbx", "gone.keyx", "pw", Some("read the key file")),
        ("later.kdbx", key, "pw", Some("unsupported version (KDBX 5")),
    ] {
        user.config(&format!(
            "[vaults.work]\npath = '~/{file}'\nkeyfile = '~/{key}'\n\
             password = {{ command = 'echo {password}' }}\n"
        ));
        user.add_hosts("web1", sshd.port(), "password = { keepass = 'web1' }");
        let login = ["exec", "web1", "--", "echo in"];
        match fault {
            Some(fault) => assert_has(&user.fail(255, &login), &["vault work", fault]),
            None => assert_eq!(user.run(&login), "in\n"),
        }
    }
}
