//! From a host to a logged-in connection.

use std::time::Duration;

use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use tokio::time::timeout;

use super::dial::dial;
use super::gate::Gate;
use super::known_hosts::KnownHosts;
use super::login::{Keyring, Login, Stop};
use super::{Connection, Handshake, Settings};
use crate::{Dialogue, Error, ErrorKind, Traffic};

const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How often one login may start afresh because the host hung up on it.
const REDIALS: usize = 4;

#[derive(Default)]
pub(crate) struct Client {
    gate: Gate,
    keyring: Keyring,
}

impl Client {
    pub(crate) async fn connect(
        &self,
        host: &Host,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Connection, Error> {
        let mut login = Login::new(host, environment, dialogue, &self.keyring);
        for _ in 0..=REDIALS {
            match self.attempt(host, traffic, &mut login).await {
                Ok(connection) => return Ok(connection),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Redial) => {}
            }
        }
        let message = "the host keeps hanging up during the login; see its log";
        Err(Error::new(ErrorKind::Unreachable, message))
    }

    async fn attempt(
        &self,
        host: &Host,
        traffic: Traffic,
        login: &mut Login<'_>,
    ) -> Result<Connection, Stop> {
        let at_server = self.gate.turn_at(host).await;
        let stream = in_time(host, dial(host)).await?;
        let among_all = self.gate.turn().await;
        let known = KnownHosts::read(host).await?;
        let handshake = Handshake::run(stream, Settings::of(host, &known, traffic)?);
        let handshake = in_time(host, handshake).await?;
        login.run(handshake, &known, [at_server, among_all]).await
    }
}

async fn in_time<T>(host: &Host, step: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let limit = host.ssh.connect_timeout.filter(|limit| !limit.is_zero());
    let limit = limit.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
    timeout(limit, step).await.map_err(|_| {
        let Host { address, port, .. } = host;
        let message = format!(
            "no answer from {address} port {port} within {limit:?}; check the network, or \
             raise ConnectTimeout"
        );
        Error::new(ErrorKind::Timeout, message)
    })?
}
