//! A TCP connection.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::socket::Socket;
use crate::descriptors::exhaustion;
use crate::{Dialogue, Error, ErrorKind};

/// How long one address has to itself, so that a dead IPv6 route does not hide a live IPv4 one.
const HEAD_START: Duration = Duration::from_millis(250);

/// Connects to `service` on behalf of the host `name`.
pub(super) async fn dial(
    name: &str,
    address: &str,
    port: u16,
    service: &str,
    dialogue: &Dialogue,
) -> Result<Socket, Error> {
    let unreachable = |message| Error::new(ErrorKind::Unreachable, message);
    let stage = dialogue.stage(name, "lookup");
    let found: Vec<_> = lookup_host((address, port))
        .await
        .map_err(|cause| exhaustion().unwrap_or(cause))
        .map_err(|cause| unreachable(format!("cannot find {address}: {cause}; check the name")))?
        .collect();
    stage.done(|| {
        let ips: Vec<_> = found.iter().map(|found| found.ip().to_string()).collect();
        format!("{address} is {}", ips.join(", "))
    });
    let stage = dialogue.stage(name, "TCP");
    let stream = first_to_answer(found).await.map_err(|cause| {
        unreachable(format!(
            "cannot reach {address} port {port}: {cause}; check that {service} runs there"
        ))
    })?;
    stage.done(|| stream.peer_addr().map_or("connected".into(), |to| format!("connected to {to}")));
    Ok(Socket(stream))
}

async fn first_to_answer(addresses: Vec<SocketAddr>) -> io::Result<TcpStream> {
    let mut waiting = addresses.into_iter();
    let mut attempts = JoinSet::new();
    let mut failure = io::Error::other("it has no address");
    loop {
        if let Some(address) = waiting.next() {
            attempts.spawn(TcpStream::connect(address));
        }
        tokio::select! {
            attempt = attempts.join_next() => match attempt {
                Some(Ok(Ok(stream))) => return stream.set_nodelay(true).map(|()| stream),
                Some(Ok(Err(cause))) => failure = cause,
                Some(Err(cause)) => failure = cause.into(),
                None => return Err(failure),
            },
            () = sleep(HEAD_START), if waiting.len() > 0 => {}
        }
    }
}
