//! A real ssh-agent.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::process::{Daemon, command, run};
use crate::{Home, Key, wait_until};

/// An ssh-agent with no keys at first. It is ended when dropped.
pub struct Agent {
    _daemon: Daemon,
    folder: Home,
}

impl Agent {
    /// Starts it and waits until it listens.
    pub fn start() -> Self {
        let folder = Home::new();
        let socket = folder.path().join("agent");
        let _daemon = Daemon::start(command("ssh-agent").arg("-Da").arg(&socket));
        wait_until("ssh-agent to listen", || UnixStream::connect(&socket).is_ok());
        Self { _daemon, folder }
    }

    /// The value for `SSH_AUTH_SOCK`.
    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("agent")
    }

    /// Adds a key that has no passphrase, and its certificate if it has one.
    pub fn add(&self, key: &Key) {
        run(command("ssh-add").env("SSH_AUTH_SOCK", self.socket()).arg(key.path()));
    }
}
