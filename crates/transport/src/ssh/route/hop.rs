//! The connection to a jump host, and the streams through it.

use std::sync::Arc;
use std::time::Duration;

use russh::ChannelOpenFailure::AdministrativelyProhibited;
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::HopLogin;
use super::tied::Tied;
use crate::hooks::Lease;
use crate::ssh::pulse::Pulse;
use crate::ssh::{Connection, Stream};
use crate::{Error, ErrorKind};

const GOODBYE: Duration = Duration::from_secs(2);

/// Dropping it says goodbye.
pub(in crate::ssh) struct Hop {
    pub(in crate::ssh) name: String,
    connection: Arc<Connection>,
    pulse: Arc<Pulse>,
    runtime: Handle,
    _lease: Lease,
}

impl Hop {
    pub(super) fn new(name: &str, connection: Connection, pulse: Arc<Pulse>, lease: Lease) -> Self {
        let (name, connection) = (name.into(), connection.into());
        Self { name, connection, pulse, runtime: Handle::current(), _lease: lease }
    }

    pub(in crate::ssh) fn has_stopped(&self) -> bool {
        self.pulse.has_stopped(&self.connection)
    }

    pub(in crate::ssh) async fn answers(&self) -> bool {
        self.pulse.beats(&self.connection).await
    }

    /// The hop looks `address` up. sshd answers no probe meanwhile, so the first waits for
    /// `patience`. `login` is held as long as the stream.
    pub(super) async fn open(
        &self,
        address: &str,
        port: u16,
        service: &str,
        patience: Duration,
        login: Arc<HopLogin>,
    ) -> Result<impl Stream + use<>, Error> {
        let (connection, target) = (self.connection.clone(), address.to_owned());
        // In a task, so that a channel which is granted too late is closed again.
        let opening = tokio::spawn(async move {
            let handle = &connection.handle;
            let channel = handle.channel_open_direct_tcpip(target, port.into(), "127.0.0.1", 65535);
            channel.await.map(russh::Channel::into_stream)
        });
        let silence = async {
            while {
                sleep(patience).await;
                self.answers().await
            } {}
        };
        let name = &self.name;
        let message = tokio::select! {
            opened = opening => match opened {
                Ok(Ok(stream)) => {
                    let connection = self.connection.clone();
                    // russh never wakes a write that waits for window on a lost connection.
                    return Ok(Tied::until(stream, async move {
                        let _login = login;
                        connection.ended().await;
                    }));
                }
                Ok(Err(russh::Error::ChannelOpenFailure(AdministrativelyProhibited))) => {
                    let message = format!(
                        "jump host {name} may not forward to {address} port {port}; check its \
                         AllowTcpForwarding and PermitOpen"
                    );
                    return Err(Error::other(message));
                }
                Ok(Err(russh::Error::ChannelOpenFailure(_))) => format!(
                    "jump host {name} cannot reach {address} port {port}; check the name, and \
                     that {service} runs there"
                ),
                _ => format!("jump host {name}: {}", self.connection.lost().await),
            },
            () = silence => format!("jump host {name} stopped answering; check the network"),
        };
        Err(Error::new(ErrorKind::Unreachable, message))
    }
}

impl Drop for Hop {
    fn drop(&mut self) {
        let connection = self.connection.clone();
        self.runtime.spawn(async move {
            // sshd drops what it has not yet forwarded, such as the goodbye of the last host.
            let _ = timeout(GOODBYE, connection.handle.send_ping()).await;
            let _ = timeout(GOODBYE, connection.close()).await;
        });
    }
}
