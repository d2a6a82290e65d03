//! A port on loopback that leads to a host, along its route.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use sha1::{Digest, Sha1};
use tokio::io::{AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

use crate::ssh::Stream;
use crate::{Connector, Dialogue, Error};

/// A viewer needs one or two connections. More wait.
const MOST_CONNECTIONS: usize = 8;

/// Dropping it closes the port and its connections.
pub(super) struct Tunnel(AbortHandle);

impl Tunnel {
    /// Dials at once, so that the route's questions and faults come before the viewer starts.
    pub(super) async fn open(
        connector: &Connector,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(Self, SocketAddr), Error> {
        let first = connector.dial(host, environment, dialogue).await?;
        let (listener, near) = listen(host)
            .await
            .map_err(|cause| Error::other(format!("cannot listen on loopback: {cause}")))?;
        let (connector, host, environment) = (connector.clone(), host.clone(), environment.clone());
        let afterword = dialogue.afterword();
        let task = tokio::spawn(async move {
            let (mut first, mut carried, mut _spent) = (Some(first), FuturesUnordered::new(), None);
            let carry = async |near: TcpStream, dialled: Option<Box<dyn Stream>>| {
                let far = match dialled {
                    Some(far) => Ok(far),
                    None => connector.dial(&host, &environment, &Dialogue::unattended()).await,
                };
                let far = far.map_err(|error| afterword.tell(&error.at(&host.name).to_string()));
                Some(join(near, far.ok()?).await)
            };
            loop {
                tokio::select! {
                    accepted = listener.accept(), if carried.len() < MOST_CONNECTIONS => {
                        match accepted {
                            Ok((near, _)) => carried.push(carry(near, first.take())),
                            Err(_) => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
                        }
                    }
                    // Viewers hang up and dial again. The old stream keeps the jump host logged in.
                    Some(far) = carried.next() => if far.is_some() {
                        _spent = far;
                    },
                }
            }
        });
        Ok((Self(task.abort_handle()), near))
    }
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn join(mut near: TcpStream, mut far: Box<dyn Stream>) -> Box<dyn Stream> {
    _ = near.set_nodelay(true);
    _ = copy_bidirectional(&mut near, &mut far).await;
    _ = far.shutdown().await;
    far
}

/// Viewers remember a certificate by address and port. So each host has its own, the same every
/// time, unless the system has only one loopback address or the port is taken.
async fn listen(host: &Host) -> io::Result<(TcpListener, SocketAddr)> {
    let hash = Sha1::digest(format!("{} {} {}", host.name, host.address, host.port));
    let own = Ipv4Addr::new(127, hash[0].max(1), hash[1], hash[2].clamp(1, 254));
    let port = 20_000 + u16::from_be_bytes([hash[3], hash[4]]) % 10_000;
    let usual = Ipv4Addr::LOCALHOST;
    let choices = [(own, port), (own, 0), (usual, port), (usual, 0)].map(SocketAddr::from);
    let listener = TcpListener::bind(&choices[..]).await?;
    let near = listener.local_addr()?;
    Ok((listener, near))
}
