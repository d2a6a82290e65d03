//! The attempts of one host to log in by one way.

use std::sync::Arc;
use std::time::Duration;

use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use tokio::time::timeout;

use super::crowd::{Backoff, Crowd};
use super::gate::{Lease, Turn};
use super::known_hosts::{File, KnownHosts};
use super::login::{Login, Stop};
use super::pulse::Pulse;
use super::route::Way;
use super::{Client, Connection, Handshake, Settings, Stream};
use crate::{Dialogue, Error, ErrorKind, Traffic};

const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How often one login may start afresh because the host hung up on it. Each question, and
/// each wait for other hosts, may outlast the host's patience.
const REDIALS: usize = 8;
/// A host that hangs up after fewer bytes than this has not begun the key exchange.
const GREETING: usize = 128;

pub(super) type Reached = (Connection, Arc<Pulse>);

/// One host on its way in.
pub(super) struct Journey<'a> {
    pub(super) client: &'a Client,
    pub(super) host: &'a Host,
    pub(super) traffic: Traffic,
    pub(super) environment: &'a Environment,
    pub(super) dialogue: &'a Dialogue,
    pub(super) login: Login<'a>,
    /// Held from the start, so that hosts which connect together read them once.
    pub(super) known_files: Vec<Arc<File>>,
}

/// Why an attempt gave no connection.
pub(super) enum Setback {
    /// The way does not lead to the host, though another may.
    NoWay(Error),
    /// The host hung up at once, as sshd does beyond `MaxStartups`.
    Dropped(Error),
    Login(Stop),
}

/// Whoever uses a way once it is ready.
pub(super) trait Traveller: Send {
    type Arrival;

    fn take(&mut self, way: &Way) -> impl Future<Output = Result<Self::Arrival, Setback>> + Send;
}

/// A host that needs only the stream, with no SSH on it.
pub(super) struct Errand<'a> {
    pub(super) host: &'a Host,
    pub(super) environment: &'a Environment,
    pub(super) dialogue: &'a Dialogue,
}

impl Traveller for Errand<'_> {
    type Arrival = Box<dyn Stream>;

    async fn take(&mut self, way: &Way) -> Result<Self::Arrival, Setback> {
        let opened = in_time(self.host, way, way.open(self.host, self.environment, self.dialogue));
        Ok(opened.await.map_err(Setback::NoWay)?.0)
    }
}

impl Traveller for Journey<'_> {
    type Arrival = Reached;

    async fn take(&mut self, way: &Way) -> Result<Reached, Setback> {
        let crowd = self.client.gate.crowd_at(way.vantage(), self.host);
        let (mut backoff, mut redials) = (Backoff::default(), 0);
        loop {
            match self.attempt(way, &crowd).await {
                Err(Setback::Dropped(_)) if crowd.pause(&mut backoff).await => {}
                Err(Setback::Login(Stop::Redial)) if redials < REDIALS => redials += 1,
                outcome => return outcome,
            }
        }
    }
}

impl Journey<'_> {
    async fn attempt(&mut self, way: &Way, crowd: &Arc<Crowd>) -> Result<Reached, Setback> {
        let Self { client, host, environment, dialogue, .. } = *self;
        let expected = client.strangers.expect();
        let place = crowd.place().await;
        let opened = in_time(host, way, way.open(host, environment, dialogue)).await;
        let (stream, process) = opened.map_err(Setback::NoWay)?;
        let (stream, pulse) = Pulse::of(stream);
        let among_all = client.gate.turn().await;
        let known = KnownHosts::read(host, self.known_files.clone()).await?;
        let among_all = Lease::new(among_all, pulse.clone());
        let settings = Settings::of(host, &known, self.traffic)?;

        let stage = dialogue.stage(&host.name, "key exchange");
        let handshake = in_time(host, way, Handshake::run(stream, settings));
        let handshake = match &process {
            Some(process) => tokio::select! {
                handshake = handshake => handshake,
                never = process.narrate(dialogue) => never,
            },
            None => handshake.await,
        };
        let handshake = match handshake {
            Ok(handshake) => handshake,
            Err(error) => {
                drop((stage, among_all));
                let (error, busy) = match process {
                    Some(process) => process.explain(error).await,
                    None => (error, true),
                };
                if busy && error.kind() == ErrorKind::Unreachable && pulse.received() < GREETING {
                    place.dropped();
                    return Err(Setback::Dropped(error));
                }
                return Err(error.into());
            }
        };
        stage.done(|| handshake.negotiated());

        let _admitted = crowd.admit();
        let turn = Turn { _at_server: place, _among_all: among_all };
        let login = self.login.run(handshake, &known, turn, expected);
        let connection = login.await.map_err(Setback::Login)?;
        crowd.note_success();
        Ok((connection, pulse))
    }
}

impl Setback {
    pub(super) fn into_error(self) -> Error {
        match self {
            Self::NoWay(error) | Self::Dropped(error) | Self::Login(Stop::Failed(error)) => error,
            Self::Login(Stop::Redial) => {
                let message = "the host keeps hanging up during the login; see its log";
                Error::new(ErrorKind::Unreachable, message)
            }
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Login(error.into())
    }
}

async fn in_time<T>(
    host: &Host,
    way: &Way,
    step: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let limit = host.ssh.connect_timeout.filter(|limit| !limit.is_zero());
    let limit = limit.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
    timeout(limit, step).await.map_err(|_| {
        let (Host { address, port, .. }, through) = (host, way.through());
        let message = format!(
            "no answer from {address} port {port}{through} within {limit:?}; check the network, \
             or raise ConnectTimeout"
        );
        Error::new(ErrorKind::Timeout, message)
    })?
}
