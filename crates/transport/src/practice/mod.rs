//! Practice hosts: a built-in SSH server, reached over in-process streams.

mod server;
mod shell;

use std::sync::Arc;

use russh::MethodKind;
use russh::keys::{Algorithm, PrivateKey};
use russh::server::{Config, run_stream};
use sessmux_secrets::Environment;

use self::server::Server;
use crate::Error;
use crate::ssh::{Connection, Handshake, Settings, WINDOW, preferred};

/// russh does not read while it writes, so two of them would lock up on a pipe that can fill.
/// The windows keep this one from filling, and it takes memory only as it is used.
const PIPE: usize = 64 * WINDOW as usize;

/// The server's settings and a key for each side, which exist only in memory.
pub(crate) struct Practice {
    config: Arc<Config>,
    user_key: Arc<PrivateKey>,
}

impl Practice {
    pub(crate) fn new() -> Self {
        let mut config = Config::default();
        config.keys = vec![throwaway_key()];
        config.methods = [MethodKind::PublicKey][..].into();
        config.preferred = preferred(&[], false);
        config.window_size = WINDOW;
        config.channel_buffer_size = 16 * 1024;
        config.inactivity_timeout = None;
        Self { config: Arc::new(config), user_key: Arc::new(throwaway_key()) }
    }

    pub(crate) async fn connect(
        &self,
        name: &str,
        environment: &Environment,
    ) -> Result<Connection, Error> {
        let (near, far) = tokio::io::duplex(PIPE);
        let server = Server::new(name, environment, self.user_key.public_key());
        let config = self.config.clone();
        // The client sees whatever goes wrong here as a closed connection.
        tokio::spawn(async move { run_stream(config, far, server).await?.await });
        let handshake = Handshake::run(near, Settings::practice()).await?;
        handshake
            .log_in_pinned(self.config.keys[0].public_key(), "practice", self.user_key.clone())
            .await
    }
}

fn throwaway_key() -> PrivateKey {
    PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).expect("Ed25519 is always built in")
}
