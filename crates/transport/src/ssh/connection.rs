//! One SSH connection, over any stream.

use std::sync::Arc;
use std::time::Duration;

use russh::client::{Config, GexParams, Handle, Msg, connect_stream};
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKey};
use russh::{Channel, Disconnect, Limits, Preferred, SshId};
use sessmux_inventory::{Algorithms, Host, SshOptions};
use tokio::sync::watch;

use super::algorithms::{known_ciphers, mismatch, offer};
use super::facts::common_ciphers;
use super::handler::{Handler, Observed, describe};
use super::host_key::HostKey;
use super::known_hosts::KnownHosts;
use super::plug::{Plug, wire};
use super::{Stream, preferred};
use crate::{Dialogue, Error, ErrorKind, Traffic};

/// The most output in flight, and so the most that still arrives after a Ctrl-C.
pub(crate) const WINDOW: u32 = 128 * 1024;
/// The same as OpenSSH's.
pub(crate) const BULK_WINDOW: u32 = 2 << 20;
/// How long a host may take over one request. A push to a phone is the slowest.
pub(super) const REPLY_TIMEOUT: Duration = Duration::from_secs(90);
/// Each window adjustment takes a slot, and a full queue stops the whole connection. Slots are
/// allocated as they are used.
const CHANNEL_QUEUE: usize = 16 * 1024;
const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(30);
/// The most that russh allows under one key.
const REKEY_BYTES: u64 = 1 << 30;
/// A longer one would overflow the clock.
const LONGEST_TIME: Duration = Duration::from_secs(u32::MAX as u64);

/// What a connection is made with.
pub(crate) struct Settings {
    preferred: Preferred,
    /// What `preferred` was made from, for the advice if the host shares none of it.
    algorithms: Algorithms,
    keep_alive: KeepAlive,
    rekey: Limits,
    traffic: Traffic,
}

impl Settings {
    pub(super) fn of(host: &Host, known: &KnownHosts, traffic: Traffic) -> Result<Self, Error> {
        Ok(Self {
            preferred: offer(&host.ssh, &known.algorithms(), known.has_authority())?,
            algorithms: host.ssh.algorithms.clone(),
            keep_alive: KeepAlive::of(&host.ssh),
            rekey: rekey_limits(&host.ssh),
            traffic,
        })
    }

    pub(crate) fn practice() -> Self {
        Self {
            preferred: preferred(&[], false),
            algorithms: Algorithms::default(),
            keep_alive: KeepAlive::default(),
            rekey: rekey_limits(&SshOptions::default()),
            traffic: Traffic::Interactive,
        }
    }
}

/// As in OpenSSH, time alone starts no key exchange unless it is asked to: old gear fails at one.
fn rekey_limits(options: &SshOptions) -> Limits {
    let bytes = options.rekey_bytes.map_or(REKEY_BYTES, |bytes| bytes.min(REKEY_BYTES)) as usize;
    Limits::new(bytes, bytes, options.rekey_time.unwrap_or(LONGEST_TIME))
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
    pub(super) plug: Plug,
    pub(super) common_ciphers: Vec<&'static str>,
    /// Of the host's hooks, if the connection is not shared among panes.
    pub(crate) lease: crate::hooks::Lease,
}

impl KeepAlive {
    fn of(options: &SshOptions) -> Self {
        let interval = options.server_alive_interval.unwrap_or(DEFAULT_KEEP_ALIVE);
        let interval = interval.min(LONGEST_TIME);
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
        let Settings { preferred, algorithms, keep_alive, rekey, traffic } = settings;
        let refusal = |error| refusal(error, &algorithms);
        let mut config = Config::default();
        config.client_id =
            SshId::Standard(concat!("SSH-2.0-sessmux_", env!("CARGO_PKG_VERSION")).into());
        config.preferred = preferred;
        config.gex = GexParams::new(2048, 3072, 8192).map_err(refusal)?;
        config.limits = rekey;
        config.window_size = if traffic == Traffic::Bulk { BULK_WINDOW } else { WINDOW };
        config.channel_buffer_size = CHANNEL_QUEUE;
        config.keepalive_interval = keep_alive.interval;
        config.keepalive_max = keep_alive.count as usize;

        let (wire, plug) = wire(stream, traffic, keep_alive.dead_after());
        let observed = Arc::<Observed>::default();
        if traffic == Traffic::Interactive {
            observed.pace.turn_on();
        }
        let (_running, running) = watch::channel(());
        let handler = Handler { observed: observed.clone(), _running };
        let handle = connect_stream(Arc::new(config), wire, handler).await.map_err(refusal)?;
        let host_key = observed.host_key.get().cloned();
        let host_key = host_key.ok_or_else(|| refusal(russh::Error::UnknownKey))?;
        let common_ciphers =
            common_ciphers(&plug.take_opening(), &known_ciphers()).unwrap_or_default();
        let lease = Default::default();
        let connection = Connection { handle, observed, running, plug, common_ciphers, lease };
        Ok(Self { connection, host_key })
    }

    pub(super) fn host_key(&self) -> &HostKey {
        &self.host_key
    }

    /// What the key exchange agreed on, in words.
    pub(super) fn negotiated(&self) -> String {
        let Some(names) = self.connection.observed.negotiated.get() else { return String::new() };
        let (kex, cipher): (&str, &str) = (names.kex.as_ref(), names.client_cipher.as_ref());
        let mut words = format!("{kex}, host key {}, cipher {cipher}", names.key);
        if !cipher.contains("gcm") && !cipher.contains("poly1305") {
            words += &format!(", MAC {}", names.client_mac.as_ref());
        }
        if !matches!(names.client_compression, russh::compression::Compression::None) {
            words += ", compressed";
        }
        words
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
            Err(russh::Error::ChannelOpenFailure(_)) => {
                Err(Error::other("the host refused to open a session; check its MaxSessions"))
            }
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

fn refusal(error: russh::Error, algorithms: &Algorithms) -> Error {
    use russh::Error::{Disconnect, HUP, IO, NoCommonAlgo, Version, WrongServerSig};
    let (kind, message) = match &error {
        NoCommonAlgo { kind, theirs, .. } => (ErrorKind::Other, mismatch(algorithms, kind, theirs)),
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
