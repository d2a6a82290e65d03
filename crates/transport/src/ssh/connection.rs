//! One SSH connection, over any stream.

use std::sync::Arc;
use std::time::Duration;

use russh::client::{Config, GexParams, Handle, Msg, connect_stream};
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKey};
use russh::{AlgorithmKind, Channel, Disconnect, Preferred, SshId};
use sessmux_inventory::{Host, SshOptions};
use tokio::sync::watch;

use super::handler::{Handler, Observed, describe};
use super::host_key::HostKey;
use super::known_hosts::KnownHosts;
use super::preferred;
use super::wire::{Plug, Stream, wire};
use crate::{Dialogue, Error, ErrorKind, Traffic};

/// The most output in flight, and so the most that still arrives after a Ctrl-C.
pub(crate) const WINDOW: u32 = 128 * 1024;
/// The same as OpenSSH's.
const BULK_WINDOW: u32 = 2 << 20;
/// How long a host may take over one request. A push to a phone is the slowest.
pub(super) const REPLY_TIMEOUT: Duration = Duration::from_secs(90);
/// Each window adjustment takes a slot, and a full queue stops the whole connection. Slots are
/// allocated as they are used.
const CHANNEL_QUEUE: usize = 16 * 1024;
const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(30);

/// What a connection is made with.
pub(crate) struct Settings {
    preferred: Preferred,
    keep_alive: KeepAlive,
    window: u32,
}

impl Settings {
    pub(super) fn of(host: &Host, known: &KnownHosts, traffic: Traffic) -> Result<Self, Error> {
        Ok(Self {
            preferred: preferred(&known.algorithms(), known.has_authority()),
            keep_alive: KeepAlive::of(&host.ssh),
            window: if traffic == Traffic::Bulk { BULK_WINDOW } else { WINDOW },
        })
    }

    pub(crate) fn practice() -> Self {
        Self { preferred: preferred(&[], false), keep_alive: KeepAlive::default(), window: WINDOW }
    }
}

/// When to probe a silent host, and when to give up on it. The default is never.
#[derive(Clone, Copy, Default)]
struct KeepAlive {
    interval: Option<Duration>,
    count: u32,
}

/// A connection whose host has proved that it holds a key, which is not yet trusted.
pub(crate) struct Handshake {
    connection: Connection,
    host_key: HostKey,
}

/// A connection to a trusted host. Dropping it closes its stream.
pub(crate) struct Connection {
    pub(super) handle: Handle<Handler>,
    pub(super) observed: Arc<Observed>,
    running: watch::Receiver<()>,
    plug: Plug,
}

impl KeepAlive {
    fn of(options: &SshOptions) -> Self {
        let interval = options.server_alive_interval.unwrap_or(DEFAULT_KEEP_ALIVE);
        // A longer one would overflow the clock.
        let interval = interval.min(Duration::from_secs(u32::MAX.into()));
        Self {
            interval: Some(interval).filter(|i| !i.is_zero()),
            count: options.server_alive_count,
        }
    }

    fn dead_after(self) -> Option<Duration> {
        self.interval.filter(|_| self.count > 0)?.checked_mul(self.count.saturating_add(1))
    }
}

impl Handshake {
    /// Exchanges keys. Dropping the future closes the stream.
    pub(crate) async fn run(stream: impl Stream, settings: Settings) -> Result<Self, Error> {
        let Settings { preferred, keep_alive, window } = settings;
        let mut config = Config::default();
        config.client_id =
            SshId::Standard(concat!("SSH-2.0-sessmux_", env!("CARGO_PKG_VERSION")).into());
        config.preferred = preferred;
        config.gex = GexParams::new(2048, 3072, 8192).map_err(refusal)?;
        config.window_size = window;
        config.channel_buffer_size = CHANNEL_QUEUE;
        config.keepalive_interval = keep_alive.interval;
        config.keepalive_max = keep_alive.count as usize;

        let (wire, plug) = wire(stream, keep_alive.dead_after());
        let observed = Arc::<Observed>::default();
        if window == WINDOW {
            observed.pace.turn_on();
        }
        let (_running, running) = watch::channel(());
        let handler = Handler { observed: observed.clone(), _running };
        let handle = connect_stream(Arc::new(config), wire, handler).await.map_err(refusal)?;
        let host_key = observed.host_key.get().cloned();
        let host_key = host_key.ok_or_else(|| refusal(russh::Error::UnknownKey))?;
        Ok(Self { connection: Connection { handle, observed, running, plug }, host_key })
    }

    pub(super) fn host_key(&self) -> &HostKey {
        &self.host_key
    }

    /// Vouches for the host key. Only what this returns can send credentials.
    pub(super) fn trust(self) -> Connection {
        self.connection
    }

    /// Logs in where both keys are known beforehand.
    pub(crate) async fn log_in_pinned(
        self,
        host_key: &PublicKey,
        user: &str,
        key: Arc<PrivateKey>,
    ) -> Result<Connection, Error> {
        if self.host_key.key != *host_key.key_data() {
            return Err(Error::new(ErrorKind::HostKey, "the host showed the wrong key"));
        }
        let mut connection = self.trust();
        let key = PrivateKeyWithHashAlg::new(key, None);
        match connection.handle.authenticate_publickey_direct(user, key).await {
            Ok(result) if result.success() => Ok(connection),
            _ => Err(Error::new(ErrorKind::Auth, "the host refused our key")),
        }
    }
}

impl Connection {
    /// A channel for a shell, a command or a subsystem.
    pub(super) async fn open_session(&self) -> Result<Channel<Msg>, Error> {
        match self.handle.channel_open_session().await {
            Ok(channel) => Ok(channel),
            Err(russh::Error::ChannelOpenFailure(_)) => Err(Error::new(
                ErrorKind::Other,
                "the host refused to open a session; check its MaxSessions",
            )),
            Err(_) => Err(self.lost().await),
        }
    }

    pub(super) fn show_banners_to(&self, dialogue: Option<Dialogue>) {
        *self.observed.audience.lock() = dialogue;
    }

    pub(super) fn peer_left(&self) -> bool {
        self.plug.peer_left()
    }

    /// Waits until the connection has ended, and says why it did.
    pub(crate) async fn ended(&self) -> &str {
        let _ = self.running.clone().changed().await;
        self.observed.reason()
    }

    /// The error for a request that the end of the connection left unanswered.
    pub(super) async fn lost(&self) -> Error {
        let reason = self.ended().await;
        Error::new(ErrorKind::Unreachable, format!("{reason}; try again, or see the host's log"))
    }

    /// Says goodbye, so that the host logs no error.
    pub(crate) async fn close(&self) {
        let _ = self.handle.disconnect(Disconnect::ByApplication, "closed by the user", "").await;
        self.ended().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.show_banners_to(None);
    }
}

fn refusal(error: russh::Error) -> Error {
    use russh::Error::{Disconnect, HUP, IO, NoCommonAlgo, Version, WrongServerSig};
    let (kind, message) = match &error {
        NoCommonAlgo { kind, theirs, .. } => {
            let what = match kind {
                AlgorithmKind::Kex => "key exchange",
                AlgorithmKind::Key => "host key type",
                AlgorithmKind::Cipher => "cipher",
                AlgorithmKind::Mac => "MAC",
                _ => "compression",
            };
            let theirs = theirs.join(", ");
            (
                ErrorKind::Other,
                format!(
                    "no {what} in common: the host offers {theirs}; enable a current one there"
                ),
            )
        }
        Version => (ErrorKind::Other, "the host does not speak SSH 2; check the port".into()),
        WrongServerSig => {
            (ErrorKind::HostKey, "the host could not prove its key; tell its administrator".into())
        }
        Disconnect | HUP | IO(_) => (
            ErrorKind::Unreachable,
            format!(
                "no handshake: {}; check the port, or try again if the host is busy",
                describe(&error)
            ),
        ),
        _ => (ErrorKind::Other, format!("the handshake failed: {error}; see the host's log")),
    };
    Error::new(kind, message)
}
