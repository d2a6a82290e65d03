//! From a host to a session.

use std::fmt;
use std::sync::Arc;

use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use crate::practice::Practice;
use crate::{Dialogue, Error, ErrorKind, Link, Program, Remote, Traffic, spawn, ssh};

/// Opens sessions. Its clones share the limits on handshakes and the keys being unlocked.
#[derive(Clone)]
pub struct Connector(Arc<Hosts>);

enum Hosts {
    Real(ssh::Client),
    Practice(Practice),
}

impl Connector {
    /// Reaches real hosts.
    pub fn new() -> Self {
        Self(Arc::new(Hosts::Real(ssh::Client::default())))
    }

    /// Takes every SSH host to a built-in server that runs a local shell. It uses no network.
    pub fn practice() -> Self {
        Self(Arc::new(Hosts::Practice(Practice::new())))
    }

    /// Opens a shell on `host`. Dropping the future ends the attempt and withdraws its question.
    pub async fn open(
        &self,
        host: &Host,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        let link = match host.protocol {
            Protocol::Local => spawn(&Program::shell(), size, environment).await,
            // Boxed, or the state of a login would stay in the caller's task for good.
            Protocol::Ssh => Box::pin(self.open_ssh(host, size, environment, dialogue)).await,
        };
        link.map_err(|error| error.at(&host.name))
    }

    async fn open_ssh(
        &self,
        host: &Host,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        ssh::open_shell(
            self.log_in(host, Traffic::Interactive, environment, dialogue).await?,
            size,
            dialogue,
        )
        .await
    }

    /// Logs in to an SSH host, for commands, forwards and file copies.
    pub async fn connect(
        &self,
        host: &Host,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Remote, Error> {
        let remote = match host.protocol {
            Protocol::Ssh => Box::pin(self.log_in(host, traffic, environment, dialogue)).await,
            other => Err(Error::new(
                ErrorKind::Other,
                format!("this needs SSH, and the host's protocol is {other}"),
            )),
        };
        remote.map_err(|error| error.at(&host.name))
    }

    async fn log_in(
        &self,
        host: &Host,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Remote, Error> {
        let connection = match &*self.0 {
            Hosts::Real(client) => client.connect(host, traffic, environment, dialogue).await?,
            Hosts::Practice(practice) => practice.connect(&host.name, environment).await?,
        };
        Ok(Remote {
            connection: connection.into(),
            host: host.clone().into(),
            environment: environment.clone(),
        })
    }
}

impl Default for Connector {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self.0 {
            Hosts::Real(_) => "Connector(real)",
            Hosts::Practice(_) => "Connector(practice)",
        })
    }
}
