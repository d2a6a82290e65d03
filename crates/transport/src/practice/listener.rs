//! The built-in server on a port of the loopback interface.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use russh::keys::ssh_key::LineEnding;
use sessmux_inventory::{Agent, Authentication, Host, HostKeyChecking};
use sessmux_secrets::Environment;
use tokio::net::TcpListener;

use super::{Practice, Server};
use crate::ssh::BULK_WINDOW;

const NAME: &str = "built-in";
const KEY: &str = "key";
const KNOWN_HOSTS: &str = "known_hosts";

/// An SSH server on 127.0.0.1 that runs commands as this user. It lets in one key, made for it.
pub struct PracticeServer {
    listener: TcpListener,
    port: u16,
    practice: Practice,
    folder: PathBuf,
}

impl PracticeServer {
    /// Takes a free port, and writes what a client needs into `folder`. That must not exist: it is
    /// made for this user alone, and removed when the server is dropped.
    pub async fn listen(folder: &Path) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (port, practice) = (listener.local_addr()?.port(), Practice::with_window(BULK_WINDOW));
        DirBuilder::new().mode(0o700).create(folder)?;
        let server = Self { listener, port, practice, folder: folder.into() };

        let Practice { config, user_key } = &server.practice;
        let key = user_key.to_openssh(LineEnding::LF).map_err(io::Error::other)?;
        let mut file =
            File::options().write(true).create_new(true).mode(0o600).open(folder.join(KEY))?;
        file.write_all(key.as_bytes())?;
        let host_key = config.keys[0].public_key().to_openssh().map_err(io::Error::other)?;
        fs::write(folder.join(KNOWN_HOSTS), format!("[127.0.0.1]:{port} {host_key}\n"))?;
        Ok(server)
    }

    /// The port that it took.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// How to reach the server with this folder and port, also from another process.
    pub fn host(folder: &Path, port: u16) -> Host {
        let mut host = Host::new(NAME);
        (host.address, host.port, host.user) = ("127.0.0.1".into(), port, "practice".into());
        let ssh = &mut host.ssh;
        ssh.identity_files = vec![folder.join(KEY)];
        ssh.identity_agent = Agent::None;
        ssh.authentications = vec![Authentication::PublicKey];
        ssh.user_known_hosts = vec![folder.join(KNOWN_HOSTS)];
        ssh.host_key_checking = HostKeyChecking::Yes;
        host
    }

    /// Serves until it can accept no more.
    pub async fn serve(&self, environment: &Environment) -> io::Result<()> {
        let mut environment = environment.clone();
        loop {
            let (stream, peer) = self.listener.accept().await?;
            _ = stream.set_nodelay(true);
            let ends = format!("{} {} 127.0.0.1 {}", peer.ip(), peer.port(), self.port);
            environment.set("SSH_CONNECTION", ends);
            Server::new(self.practice.clone(), NAME, &environment, Some(self.port))
                .serve_stream(stream);
        }
    }
}

impl Drop for PracticeServer {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}
