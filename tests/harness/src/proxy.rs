//! Real SOCKS5 and HTTP proxies on loopback.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;

use crate::process::{Daemon, command};
use crate::{Home, wait_until};

/// Another process can take a free port before the proxy binds it.
const TRIES: usize = 5;

/// A proxy on a free port of 127.0.0.1, which is ended when it is dropped.
pub struct ProxyServer {
    _daemon: Daemon,
    port: u16,
    folder: Home,
}

impl ProxyServer {
    /// microsocks, which wants this user and password if they are given.
    pub fn socks5(login: Option<(&str, &str)>) -> Self {
        Self::start(|port, _| {
            let mut microsocks = command("microsocks");
            microsocks.args(["-i", "127.0.0.1", "-p", &port.to_string()]);
            if let Some((user, password)) = login {
                microsocks.args(["-u", user, "-P", password]);
            }
            microsocks
        })
    }

    /// tinyproxy, likewise.
    pub fn http(login: Option<(&str, &str)>) -> Self {
        Self::start(|port, folder| {
            let log = folder.path().join("log");
            let mut config = format!("Listen 127.0.0.1\nPort {port}\nTimeout 600\n");
            config += &format!("LogLevel Connect\nLogFile \"{}\"\n", log.display());
            if let Some((user, password)) = login {
                config += &format!("BasicAuth {user} {password}\n");
            }
            let mut tinyproxy = command("tinyproxy");
            tinyproxy.args(["-d", "-c"]).arg(folder.write("config", config));
            tinyproxy
        })
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// What it has logged so far, which includes each target as it was named.
    pub fn log(&self) -> String {
        let read = |name| fs::read_to_string(self.folder.path().join(name)).unwrap_or_default();
        read("stderr") + &read("log")
    }

    fn start(prepare: impl Fn(u16, &Home) -> Command) -> Self {
        let folder = Home::new();
        for _ in 0..TRIES {
            let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
            let address = free.expect("a port is free");
            let stderr = File::create(folder.path().join("stderr")).expect("the folder is ours");
            let mut daemon = Daemon::start(prepare(address.port(), &folder).stderr(stderr));
            wait_until("the proxy to listen", || {
                !daemon.is_running() || TcpStream::connect(address).is_ok()
            });
            if daemon.is_running() {
                return Self { _daemon: daemon, port: address.port(), folder };
            }
        }
        panic!("the proxy does not start:\n{}", folder.read("stderr"));
    }
}
