//! The route to a host.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use sessmux_inventory::Host;
use tokio::net::{TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::{Error, ErrorKind};

/// How long one address has to itself, so that a dead IPv6 route does not hide a live IPv4 one.
const HEAD_START: Duration = Duration::from_millis(250);

/// Opens the stream that the connection runs over.
pub(super) async fn dial(host: &Host) -> Result<TcpStream, Error> {
    refuse_indirect(host)?;
    let Host { address, port, .. } = host;
    let unreachable = |message| Error::new(ErrorKind::Unreachable, message);
    let found = lookup_host((address.as_str(), *port))
        .await
        .map_err(|cause| unreachable(format!("cannot find {address}: {cause}; check the name")))?;
    first_to_answer(found.collect()).await.map_err(|cause| {
        unreachable(format!(
            "cannot reach {address} port {port}: {cause}; check that sshd runs there"
        ))
    })
}

/// The same address may be quite another machine from here than from behind the hop.
fn refuse_indirect(host: &Host) -> Result<(), Error> {
    let route = match (&host.jump[..], &host.ssh.proxy_command) {
        ([], None) => return Ok(()),
        ([], Some(_)) => "a ProxyCommand".into(),
        (hops, _) => format!("a jump host ({})", hops.join(", ")),
    };
    let name = &host.name;
    let message = format!(
        "not dialled: it is reached through {route}, which is not supported; run `ssh \
         {name}` in a local pane"
    );
    Err(Error::new(ErrorKind::Other, message))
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
