//! A real Dropbear server on loopback.

use std::fs::File;

use super::account;
use super::builder::{TRIES, free_port};
use crate::process::{Daemon, command, run};
use crate::{Home, Key, wait_until};

/// [`Dropbear::PASSWORD`], as crypt(3) stores it.
const HASH: &str = "$5$test$XWiI1iWOXpYXhqRTQdVhgUNYwuD85OfrYfnuo3jV/h0";

/// A Dropbear on a free port of 127.0.0.1, with the user and the prompt of an
/// [`Sshd`](super::Sshd). It and its sessions are ended when it is dropped.
pub struct Dropbear {
    daemon: Daemon,
    port: u16,
    host_key: String,
    folder: Home,
    _home: Home,
}

impl Dropbear {
    /// The password of the user.
    pub const PASSWORD: &str = "sesame";

    /// Starts one with a host key of the type `kind`, which lets the password and `keys` in.
    pub fn start(kind: &str, keys: &[&Key]) -> Self {
        let (folder, home) = (Home::new(), Home::new());
        home.write(".profile", format!("PS1='{}'\n", super::Sshd::PROMPT));
        let authorized = keys.iter().map(|key| format!("{}\n", key.public()));
        home.write(".ssh/authorized_keys", String::from_iter(authorized));
        let key_file = folder.path().join("host");
        run(command("dropbearkey").args(["-t", kind, "-f"]).arg(&key_file));
        let listing = run(command("dropbearkey").args(["-y", "-f"]).arg(&key_file));
        let line = listing.lines().nth(1).expect("the second line is the key");
        let host_key = Vec::from_iter(line.split(' ').take(2)).join(" ");

        for _ in 0..TRIES {
            let (port, pid_file) = (free_port(), folder.path().join("pid"));
            let mut dropbear = command("dropbear");
            dropbear.args(["-FEm", "-p", &format!("127.0.0.1:{port}"), "-r"]).arg(&key_file);
            dropbear.arg("-P").arg(&pid_file).current_dir("/");
            dropbear.stderr(File::create(folder.path().join("log")).expect("the folder is ours"));
            account::set_up(&mut dropbear, &folder, &home, None, None);
            folder.write("passwd", folder.read("passwd").replacen(":x:", &format!(":{HASH}:"), 1));
            account::hand_over(folder.path());
            account::hand_over(home.path());
            let mut daemon = Daemon::start(&mut dropbear);
            // It writes that file once it listens.
            wait_until("Dropbear to listen", || pid_file.exists() || !daemon.is_running());
            if daemon.is_running() {
                return Self { daemon, port, host_key, folder, _home: home };
            }
        }
        panic!("Dropbear does not start:\n{}", folder.read("log"));
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The line that makes it a known host, with its line feed.
    pub fn known_hosts_line(&self) -> String {
        format!("[127.0.0.1]:{} {}\n", self.port, self.host_key)
    }
}

impl Drop for Dropbear {
    fn drop(&mut self) {
        self.daemon.end();
        if std::thread::panicking() {
            eprintln!("The log of Dropbear on port {}:\n{}", self.port, self.folder.read("log"));
        }
    }
}
