//! A real OpenSSH server on loopback.

mod account;
mod builder;
mod dropbear;

pub use self::builder::SshdBuilder;
pub use self::dropbear::Dropbear;
use crate::process::Daemon;
use crate::{Home, Key};

/// An sshd on a free port of 127.0.0.1. It and its sessions are ended when it is dropped.
///
/// Under root it runs as `nobody`, so a remote shell can count on writing only in
/// [`home`](Self::home), which is also where it starts.
pub struct Sshd {
    daemon: Daemon,
    port: u16,
    host_key: Key,
    folder: Home,
    home: Home,
}

impl Sshd {
    /// The only user who can log in.
    pub const USER: &str = "tester";
    /// The prompt of that user's shell, which is `/bin/sh`.
    pub const PROMPT: &str = "remote$ ";

    /// A server that lets nobody in yet.
    pub fn builder() -> SshdBuilder {
        SshdBuilder::default()
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Stops the processes of its sessions. The kernel still takes their input.
    pub fn freeze_sessions(&self) {
        self.daemon.signal_descendants(rustix::process::Signal::STOP);
    }

    /// The remote user's home folder.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Its first host key.
    pub fn host_key(&self) -> &Key {
        &self.host_key
    }

    /// The line that makes it a known host, with its line feed.
    pub fn known_hosts_line(&self) -> String {
        self.known_hosts_line_at(self.port)
    }

    /// The same for another port that leads to it, such as that of a [`Relay`](crate::Relay).
    pub fn known_hosts_line_at(&self, port: u16) -> String {
        format!("[127.0.0.1]:{port} {}\n", self.host_key.public())
    }

    /// What it has logged so far, at the level `VERBOSE` unless its config says otherwise.
    pub fn log(&self) -> String {
        self.folder.read("log")
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.daemon.end();
        account::clean_up(&self.folder);
        if std::thread::panicking() {
            eprintln!("The log of sshd on port {}:\n{}", self.port, self.log());
        }
    }
}
