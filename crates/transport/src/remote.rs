//! A host that is logged in to.

use std::fmt;
use std::sync::Arc;

use sessmux_inventory::Host;
use sessmux_secrets::Environment;

use crate::WireFacts;
use crate::ssh::Connection;

/// A logged-in SSH connection. It stays open while a clone of it, or a channel on it, lives.
#[derive(Clone)]
pub struct Remote {
    pub(crate) connection: Arc<Connection>,
    pub(crate) host: Arc<Host>,
    pub(crate) environment: Environment,
}

/// What a connection is tuned for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traffic {
    /// Little is in flight, so that Ctrl-C takes effect at once.
    Interactive,
    /// Much is in flight, for throughput.
    Bulk,
}

impl Remote {
    pub(crate) fn new(
        connection: Arc<Connection>,
        host: Arc<Host>,
        environment: Environment,
    ) -> Self {
        Self { connection, host, environment }
    }

    /// The host that it reaches.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// What the connection has agreed on, and carried so far.
    pub fn wire(&self) -> WireFacts {
        self.connection.facts()
    }

    /// Waits until the connection has ended, and says why it did.
    pub async fn ended(&self) -> &str {
        self.connection.ended().await
    }

    /// Says goodbye to the host, which ends every channel on the connection.
    pub async fn disconnect(&self) {
        self.connection.close().await;
    }

    /// Says goodbye to the host, unless something else still uses the connection.
    pub async fn close(self) {
        if let Some(connection) = Arc::into_inner(self.connection) {
            connection.close().await;
        }
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Remote({})", self.host.name)
    }
}
