//! Forwards that listen on the host: `-R`.

use std::io;
use std::sync::Arc;

use russh::ChannelOpenFailure;
use sessmux_inventory::{Endpoint, Forward};
use tokio::io::{DuplexStream, copy_bidirectional, duplex};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::inbox::Incoming;
use super::relay::{PACKET, relay};
use super::socks::{self, Outcome};
use super::{Carrier, PATIENCE, STREAMS, Tunnel};
use crate::ssh::{Connection, Stream};
use crate::{Error, ErrorKind};

pub(super) async fn start(
    carrier: Arc<Carrier>,
    forward: &Forward,
    failures: mpsc::Receiver<Error>,
) -> Result<Tunnel, Error> {
    let (started, outcome) = oneshot::channel();
    // The task asks, so that a port which is granted too late is still given back.
    let task = tokio::spawn(hold(carrier, forward.clone(), started));
    match timeout(PATIENCE, outcome).await {
        Ok(Ok(outcome)) => Ok(Tunnel { forward: outcome?, failures, listeners: None, task }),
        _ => Err(Error::new(ErrorKind::Timeout, "the host does not answer; see its log")),
    }
}

async fn hold(
    carrier: Arc<Carrier>,
    mut forward: Forward,
    started: oneshot::Sender<Result<Forward, Error>>,
) {
    let connection = &carrier.remote.connection;
    let inbox = &connection.observed.inbox;
    let (sender, mut arrivals) = mpsc::channel(STREAMS);
    // The first connection may come right behind the host's consent.
    inbox.expect(&forward.listen, &sender);
    if let Err(error) = listen(connection, &mut forward.listen).await {
        drop(arrivals);
        let _ = started.send(Err(error));
        return;
    }
    inbox.expect(&forward.listen, &sender);
    let _ = started.send(Ok(forward.clone()));
    let forward = Arc::new(forward);
    let serve = async {
        while let Ok(place) = carrier.streams.clone().acquire_owned().await
            && let Some(incoming) = arrivals.recv().await
        {
            let (carrier, forward) = (carrier.clone(), forward.clone());
            tokio::spawn(async move {
                carry(&carrier, &forward, incoming).await;
                drop(place);
            });
        }
    };
    tokio::select! {
        () = carrier.stopped() => {}
        () = serve => {}
    }
    drop(arrivals);
    let _ = timeout(PATIENCE, cancel(connection, &forward.listen)).await;
}

/// The protocol's name for an address to listen on.
pub(super) fn on_the_wire(address: &str) -> &str {
    if address == Endpoint::EVERYWHERE { "" } else { address }
}

/// Has the host listen, and fills in the port if it is 0.
async fn listen(connection: &Connection, at: &mut Endpoint) -> Result<(), Error> {
    let handle = &connection.handle;
    let (granted, advice) = match at {
        Endpoint::Tcp(address, port) => {
            let granted = handle.tcpip_forward(on_the_wire(address), u32::from(*port)).await;
            if let (Ok(chosen), 0) = (&granted, *port) {
                let chosen = u16::try_from(*chosen).ok().filter(|&chosen| chosen != 0);
                *port = chosen.ok_or_else(|| Error::other("the host chose no port; name one"))?;
            }
            (granted.map(drop), "that the port is free there, and its AllowTcpForwarding")
        }
        Endpoint::Socket(path) => (
            handle.streamlocal_forward(&*path).await,
            "that no such file is left there, and its AllowStreamLocalForwarding",
        ),
    };
    match granted {
        Ok(()) => Ok(()),
        Err(russh::Error::RequestDenied) => {
            Err(Error::other(format_args!("the host refused to listen; check {advice}")))
        }
        Err(_) => Err(connection.lost().await),
    }
}

async fn cancel(connection: &Connection, at: &Endpoint) -> Result<(), russh::Error> {
    match at {
        Endpoint::Tcp(address, port) => {
            connection.handle.cancel_tcpip_forward(on_the_wire(address), u32::from(*port)).await
        }
        Endpoint::Socket(path) => connection.handle.cancel_streamlocal_forward(path).await,
    }
}

async fn carry(carrier: &Carrier, forward: &Forward, Incoming { channel, reply }: Incoming) {
    let paced = Some(&carrier.remote.connection);
    let Some(target) = &forward.target else {
        reply.accept().await;
        let (near, far) = duplex(PACKET);
        tokio::join!(relay(channel, near, paced), proxy(carrier, forward, far));
        return;
    };
    match reach(carrier, forward, target).await {
        Some(stream) => {
            reply.accept().await;
            relay(channel, stream, paced).await;
        }
        None => reply.reject(ChannelOpenFailure::ConnectFailed).await,
    }
}

async fn proxy(carrier: &Carrier, forward: &Forward, mut client: DuplexStream) {
    let (target, request) = match socks::target(forward, &mut client).await {
        Ok(Some(wanted)) => wanted,
        Ok(None) => return,
        Err(why) => return carrier.report(forward, why),
    };
    let Some(mut stream) = reach(carrier, forward, &target).await else {
        return request.answer(&mut client, Outcome::Unreachable).await;
    };
    request.answer(&mut client, Outcome::Connected).await;
    let _ = copy_bidirectional(&mut client, &mut stream).await;
}

/// Connects from this machine, or reports why not.
async fn reach(carrier: &Carrier, forward: &Forward, target: &Endpoint) -> Option<Box<dyn Stream>> {
    let connect = async {
        io::Result::<Box<dyn Stream>>::Ok(match target {
            Endpoint::Tcp(name, port) => {
                let stream = TcpStream::connect((name.as_str(), *port)).await?;
                stream.set_nodelay(true)?;
                Box::new(stream)
            }
            Endpoint::Socket(path) => {
                Box::new(UnixStream::connect(carrier.remote.environment.folder().join(path)).await?)
            }
        })
    };
    let reached = timeout(PATIENCE, connect).await.unwrap_or_else(|late| Err(late.into()));
    let report = |cause| {
        let advice = "check that something listens there";
        carrier.report(forward, format_args!("cannot reach {target} from here: {cause}; {advice}"));
    };
    reached.map_err(report).ok()
}
