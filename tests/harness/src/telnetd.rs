//! The real telnetd on loopback, with a login that needs no account.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use crate::Home;
use crate::process::{Daemon, command};

const LOGIN: &str = r#"
export PATH=/usr/bin:/bin HOME="${0%/*}" PS1='telnet$ ' LANG=C.UTF-8
cd
while :; do
    printf 'box login: '; read -r user || exit
    stty -echo; printf 'Password: '; read -r password || exit; stty echo; echo
    echo "$user $password" >> attempts
    [ "$user $password" = "tester open sesame" ] && exec sh -i
    echo 'Login incorrect'
done
"#;

/// Runs telnetd for each connection, as inetd would. All of them end when it is dropped.
pub struct Telnetd {
    port: u16,
    home: Home,
    is_over: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

impl Telnetd {
    /// The password of the user `tester`.
    pub const PASSWORD: &str = "open sesame";
    /// The prompt of its shell.
    pub const PROMPT: &str = "telnet$ ";

    /// Listens on a free port of 127.0.0.1.
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free");
        let port = listener.local_addr().expect("it is bound").port();
        let (home, is_over) = (Home::new(), Arc::<AtomicBool>::default());
        let mut telnetd = command("telnetd");
        let login = home.write("login", LOGIN);
        telnetd.args(["-h", "-E", &format!("/bin/sh {}", login.display())]);
        let stops = is_over.clone();
        let listening = thread::spawn(move || {
            let streams =
                listener.incoming().flatten().take_while(|_| !stops.load(Ordering::SeqCst));
            let serve = |stream: TcpStream| {
                let daemon = Daemon::start(telnetd.stdin(OwnedFd::from(stream)));
                // Or our copy of the socket would keep the connection open.
                telnetd.stdin(std::process::Stdio::null());
                daemon
            };
            drop(Vec::from_iter(streams.map(serve)));
        });
        Self { port, home, is_over, listening: Some(listening) }
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Each user and password that was tried, one pair a line.
    pub fn attempts(&self) -> String {
        self.home.read("attempts")
    }
}

impl Drop for Telnetd {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
        self.listening.take().map(JoinHandle::join);
    }
}
