//! Forwards that listen here: `-L` and `-D`.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use russh::client::Msg;
use russh::{Channel, ChannelOpenFailure};
use sessmux_inventory::{Endpoint, Forward};
use tokio::sync::mpsc;

use super::listener::Listeners;
use super::relay::relay;
use super::socks::{self, Outcome};
use super::{Carrier, Tunnel};
use crate::Error;
use crate::ssh::Stream;

/// Accepting fails while no descriptor is free, and would spin without a pause.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) async fn start(
    carrier: Arc<Carrier>,
    forward: &Forward,
    failures: mpsc::Receiver<Error>,
) -> Result<Tunnel, Error> {
    let mut forward = forward.clone();
    let bound = Listeners::bind(&mut forward.listen, carrier.remote.environment.folder()).await;
    let listeners = bound.map_err(|cause| refusal(&forward.listen, &cause))?;
    let (accepting, served) = (listeners.clone(), Arc::new(forward.clone()));
    let task = tokio::spawn(async move {
        tokio::select! {
            () = carrier.stopped() => {}
            () = serve(&carrier, &accepting, &served) => {}
        }
        accepting.close();
    });
    Ok(Tunnel { forward, failures, listeners: Some(listeners), task })
}

fn refusal(at: &Endpoint, cause: &io::Error) -> Error {
    use io::ErrorKind::{AddrInUse, PermissionDenied};
    Error::other(match (at, cause.kind()) {
        (Endpoint::Tcp(_, port), AddrInUse) => {
            format!("port {port} is in use on this machine; choose another, or 0 for any")
        }
        (Endpoint::Tcp(_, port), PermissionDenied) => {
            format!("you may not listen on port {port}; choose one above 1023")
        }
        (Endpoint::Socket(path), AddrInUse) => format!("{path} exists; remove it if it is unused"),
        _ => format!("cannot listen on {at}: {cause}; check that it belongs to this machine"),
    })
}

async fn serve(carrier: &Arc<Carrier>, listeners: &Listeners, forward: &Arc<Forward>) {
    while let Ok(place) = carrier.streams.clone().acquire_owned().await {
        match listeners.accept().await {
            Ok((stream, from)) => {
                let (carrier, forward) = (carrier.clone(), forward.clone());
                // Never aborted, since a channel that is only dropped stays open on the host.
                tokio::spawn(async move {
                    carry(&carrier, &forward, stream, from).await;
                    drop(place);
                });
            }
            Err(cause) => {
                carrier.report(forward, format_args!("cannot accept a connection: {cause}"));
                tokio::time::sleep(PAUSE).await;
            }
        }
    }
}

async fn carry(carrier: &Carrier, forward: &Forward, mut stream: impl Stream, from: SocketAddr) {
    let (target, request) = match socks::target(forward, &mut stream).await {
        Ok(Some(wanted)) => wanted,
        Ok(None) => return,
        Err(why) => return carrier.report(forward, why),
    };
    let (outcome, why) = match open(carrier, &target, from).await {
        Ok(channel) => {
            request.answer(&mut stream, Outcome::Connected).await;
            return relay(channel, stream, Some(&carrier.remote.connection)).await;
        }
        Err(russh::Error::ChannelOpenFailure(ChannelOpenFailure::AdministrativelyProhibited)) => (
            Outcome::Forbidden,
            format!(
                "the host forbids a forward to {target}; check its AllowTcpForwarding and PermitOpen"
            ),
        ),
        Err(russh::Error::ChannelOpenFailure(_)) => (
            Outcome::Unreachable,
            format!("the host cannot reach {target}; check that something listens there"),
        ),
        Err(_) => (Outcome::Unreachable, "the connection to the host has ended".into()),
    };
    carrier.report(forward, why);
    request.answer(&mut stream, outcome).await;
}

async fn open(
    carrier: &Carrier,
    target: &Endpoint,
    from: SocketAddr,
) -> Result<Channel<Msg>, russh::Error> {
    let handle = &carrier.remote.connection.handle;
    match target {
        Endpoint::Tcp(name, port) => {
            let (port, from_port) = (u32::from(*port), from.port().into());
            handle.channel_open_direct_tcpip(name, port, from.ip().to_string(), from_port).await
        }
        Endpoint::Socket(path) => handle.channel_open_direct_streamlocal(path).await,
    }
}
