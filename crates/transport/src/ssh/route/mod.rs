//! The ways to a host's port: directly, or through a proxy, a command or a jump host.

mod command;
mod hop;
mod hops;
mod http;
mod proxy;
mod socks;
mod tied;

use std::sync::Arc;
use std::time::Duration;

use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;

use self::command::Process;
use self::hop::Hop;
use self::hops::HopLogin;
pub(super) use self::hops::Hops;
use self::proxy::Access;
pub(super) use self::proxy::Proxies;
use super::Stream;
use super::dial::dial;
use crate::{Dialogue, Error};

/// How long a jump host may take over a name before its link is doubted.
const LOOKUP: Duration = Duration::from_secs(15);

/// A way that is ready for use: whoever had to be asked for it has answered.
pub(super) enum Way {
    Direct,
    Command(String),
    Proxy(Arc<Access>),
    /// The login keeps the hop open.
    Hop(Arc<Hop>, Arc<HopLogin>),
}

impl Way {
    /// Tells apart the places from which an address is seen.
    pub(super) fn vantage(&self) -> String {
        match self {
            Self::Direct => String::new(),
            Self::Command(command) => format!("command {command}"),
            Self::Proxy(access) => access.to_string(),
            Self::Hop(hop, _) => format!("hop {:p}", Arc::as_ptr(hop)),
        }
    }

    /// For a message about the host.
    pub(super) fn through(&self) -> String {
        match self {
            // A ProxyCommand adds its own part.
            Self::Direct | Self::Command(_) => String::new(),
            Self::Proxy(access) => format!(" through {access}"),
            Self::Hop(hop, _) => format!(" through jump host {}", hop.name),
        }
    }

    /// Opens the stream that the connection runs over.
    pub(super) async fn open(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(Box<dyn Stream>, Option<Process>), Error> {
        let Host { name, address, port, .. } = host;
        let service = match host.protocol {
            Protocol::Ssh => "sshd",
            Protocol::Telnet => "telnetd",
            Protocol::Rdp => "an RDP server",
            Protocol::Vnc => "a VNC server",
            _ => "a server",
        };
        Ok(match self {
            Self::Direct => {
                let socket = dial(name, address, *port, service, dialogue).await?;
                if host.protocol != Protocol::Ssh {
                    socket.stand_alone();
                }
                (Box::new(socket), None)
            }
            Self::Command(command) => {
                let stage = dialogue.stage(name, "proxy");
                let (stream, process) =
                    command::start(command, &host.launch.environment(environment))?;
                stage.done(|| "started the ProxyCommand");
                (Box::new(stream), Some(process))
            }
            Self::Proxy(access) => (Box::new(access.open(host, dialogue).await?), None),
            Self::Hop(hop, login) => {
                let stage = dialogue.stage(name, "jump");
                let patience = host.ssh.connect_timeout.map_or(LOOKUP, |timeout| timeout / 2);
                let stream = hop.open(address, *port, service, patience, login.clone()).await?;
                stage.done(|| format!("{} reached {address} port {port}", hop.name));
                (Box::new(stream), None)
            }
        })
    }
}

/// The same address may be quite another machine from here than from behind the hop.
pub(super) fn refuse_unresolved(host: &Host) -> Result<(), Error> {
    if host.jump.is_empty() || !host.via.is_empty() {
        return Ok(());
    }
    let hops = host.jump.join(", ");
    let message = format!("not dialled: its jump hosts ({hops}) are unresolved; open it anew");
    Err(Error::other(message))
}
