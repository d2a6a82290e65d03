//! Listening on this machine.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;
use rustix::io::Errno;
use sessmux_inventory::Endpoint;
use tokio::net::{TcpListener, TcpSocket, UnixListener, UnixSocket, lookup_host};

use crate::ssh::Stream;

const BACKLOG: u32 = 1024;
/// How often to look for a port that is free on every address.
const PORT_TRIES: usize = 8;
/// What the host is told of a connection that has no address.
const NOWHERE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

type Accepted = io::Result<(Box<dyn Stream>, SocketAddr)>;

/// The sockets of one forward. Clones share them.
#[derive(Clone)]
pub(super) struct Listeners(Arc<Mutex<Vec<Listener>>>);

enum Listener {
    Tcp(TcpListener),
    Unix { listener: UnixListener, _file: SocketFile },
}

/// Removed when dropped, unless another file has taken its place.
struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl Listeners {
    /// Listens, and fills in the port if it is 0.
    pub(super) async fn bind(at: &mut Endpoint, folder: &Path) -> io::Result<Self> {
        let listeners = match at {
            Endpoint::Tcp(name, port) => {
                let addresses = addresses(name).await?;
                let mut tries = if *port == 0 { 1..PORT_TRIES } else { 0..0 };
                let (listeners, bound) = loop {
                    match bind_all(&addresses, *port) {
                        Err(error)
                            if error.kind() == ErrorKind::AddrInUse && tries.next().is_some() => {}
                        outcome => break outcome?,
                    }
                };
                *port = bound;
                listeners
            }
            Endpoint::Socket(path) => vec![bind_unix(folder.join(path))?],
        };
        Ok(Self(Arc::new(Mutex::new(listeners))))
    }

    /// Never finishes once they are closed.
    pub(super) async fn accept(&self) -> Accepted {
        std::future::poll_fn(|context| {
            let mut listeners = self.0.lock();
            // A busy one must not starve the others.
            let turn = listeners.len().min(1);
            listeners.rotate_left(turn);
            let mut polls = listeners.iter().map(|listener| listener.poll_accept(context));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })
        .await
    }

    pub(super) fn close(&self) {
        self.0.lock().clear();
    }
}

impl Listener {
    fn poll_accept(&self, context: &mut Context<'_>) -> Poll<Accepted> {
        Poll::Ready(Ok(match self {
            Self::Tcp(listener) => {
                let (stream, from) = ready!(listener.poll_accept(context))?;
                let _ = stream.set_nodelay(true);
                (Box::new(stream), from)
            }
            Self::Unix { listener, .. } => {
                (Box::new(ready!(listener.poll_accept(context))?.0), NOWHERE)
            }
        }))
    }
}

async fn addresses(name: &str) -> io::Result<Vec<IpAddr>> {
    Ok(match name {
        Endpoint::LOOPBACK => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        Endpoint::EVERYWHERE => vec![Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()],
        name => {
            let mut found: Vec<_> = lookup_host((name, 0)).await?.map(|at| at.ip()).collect();
            found.sort();
            found.dedup();
            found
        }
    })
}

/// An address that this machine lacks is left out. One that is taken is an error, or some
/// connections would reach the tunnel and others a different program.
fn bind_all(addresses: &[IpAddr], mut port: u16) -> io::Result<(Vec<Listener>, u16)> {
    let mut listeners = Vec::new();
    let mut lacking = io::Error::from(ErrorKind::AddrNotAvailable);
    for &address in addresses {
        match bind_tcp(SocketAddr::new(address, port)) {
            Ok(listener) => {
                port = listener.local_addr()?.port();
                listeners.push(Listener::Tcp(listener));
            }
            Err(error) => match Errno::from_io_error(&error) {
                Some(Errno::ADDRNOTAVAIL | Errno::AFNOSUPPORT) => lacking = error,
                _ => return Err(error),
            },
        }
    }
    if listeners.is_empty() { Err(lacking) } else { Ok((listeners, port)) }
}

fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    if address.is_ipv6() {
        rustix::net::sockopt::set_ipv6_v6only(&socket, true)?;
    }
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Nobody can connect before it listens, and by then it is private.
fn bind_unix(path: PathBuf) -> io::Result<Listener> {
    let socket = UnixSocket::new_stream()?;
    socket.bind(&path)?;
    let file = SocketFile { inode: fs::symlink_metadata(&path)?.ino(), path };
    fs::set_permissions(&file.path, Permissions::from_mode(0o600))?;
    Ok(Listener::Unix { listener: socket.listen(BACKLOG)?, _file: file })
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
