//! From a host to a session.

use std::fmt;
use std::sync::Arc;

use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use crate::practice::Practice;
use crate::{Dialogue, Error, Link, Program, spawn, ssh};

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
        let connection = match &*self.0 {
            Hosts::Real(client) => client.connect(host, environment, dialogue).await?,
            Hosts::Practice(practice) => practice.connect(&host.name, environment).await?,
        };
        ssh::open_shell(Arc::new(connection), size).await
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
