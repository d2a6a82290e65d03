//! The built-in SSH server. Practice hosts reach it over in-process streams.

mod command;
mod listener;
mod server;
mod shell;

use std::sync::Arc;
use std::time::Duration;

use russh::keys::{Algorithm, PrivateKey};
use russh::server::Config;
use russh::{MethodKind, compression};
use sessmux_secrets::Environment;

pub use self::listener::PracticeServer;
use self::server::Server;
use crate::Error;
use crate::ssh::{Connection, Handshake, Settings, WINDOW, preferred};

/// russh does not read while it writes, so two of them would lock up on a pipe that can fill.
/// The windows keep this one from filling, and it takes memory only as it is used.
const PIPE: usize = 64 * WINDOW as usize;

/// The server's settings and a key for each side, which last only as long as it does.
#[derive(Clone)]
pub(crate) struct Practice {
    config: Arc<Config>,
    user_key: Arc<PrivateKey>,
}

impl Practice {
    pub(crate) fn new() -> Self {
        Self::with_window(WINDOW)
    }

    fn with_window(window: u32) -> Self {
        let mut config = Config::default();
        config.keys = vec![throwaway_key()];
        config.methods = [MethodKind::PublicKey][..].into();
        config.preferred = preferred(&[], false);
        config.preferred.compression =
            (&[compression::NONE, compression::ZLIB_LEGACY, compression::ZLIB]).into();
        config.window_size = window;
        config.channel_buffer_size = 16 * 1024;
        config.inactivity_timeout = None;
        // A client first asks which methods there are, and russh would delay that answer too.
        config.auth_rejection_time_initial = Some(Duration::ZERO);
        Self { config: Arc::new(config), user_key: Arc::new(throwaway_key()) }
    }

    pub(crate) async fn connect(
        &self,
        name: &str,
        environment: &Environment,
    ) -> Result<Connection, Error> {
        let (near, far) = tokio::io::duplex(PIPE);
        Server::new(self.clone(), name, environment, None).serve(far);
        let handshake = Handshake::run(near, Settings::practice()).await?;
        handshake
            .log_in_pinned(self.config.keys[0].public_key(), "practice", self.user_key.clone())
            .await
    }
}

fn throwaway_key() -> PrivateKey {
    PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).expect("Ed25519 is always built in")
}
