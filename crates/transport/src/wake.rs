//! Wake-on-LAN, and waiting for the host to come up.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use sessmux_inventory::{Host, Origin, Protocol, Wake};
use sessmux_secrets::Environment;
use tokio::io::AsyncReadExt;
use tokio::net::{UdpSocket, lookup_host};
use tokio::time::{Instant, sleep, timeout};

use crate::ssh::HeldWay;
use crate::{Connector, Dialogue, Error, ErrorKind};

/// Nothing acknowledges a packet, so each is sent this often.
const COPIES: usize = 3;
/// A host that was still going to sleep has missed the first ones.
const RESEND: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_secs(1);
/// A sleeping host drops packets, and TCP would try it ever more rarely. This grows with each
/// attempt that runs out, so that a slow route gets through in the end.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
/// A host that answers within this was awake, and nothing is said of it.
const QUIET: Duration = Duration::from_millis(700);
const REPORT: Duration = Duration::from_secs(15);

/// Sends the magic packet of `host` from this machine, whatever the route to it.
pub async fn wake(host: &Host) -> Result<(), Error> {
    let sent = async { send(settings(host)?).await };
    sent.await.map_err(|error| error.at(&host.name))
}

impl Connector {
    /// Wakes `host`, and waits until its port answers by its route, for up to its `wake_timeout`.
    pub async fn wake(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(), Error> {
        let woken = async {
            let wake = settings(host)?;
            send(wake).await?;
            self.outwait_sleep(host, wake, environment, dialogue, false).await
        };
        woken.await.map(drop).map_err(|error| error.at(&host.name))
    }

    /// The same, for a host that is woken to connect. The result is to be kept until it has.
    pub(crate) async fn wake_first(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Option<HeldWay>, Error> {
        let Some(wake) = host.wake.as_deref().filter(|it| it.on_connect) else { return Ok(None) };
        if let Err(error) = send(wake).await {
            // It may well be awake, and this machine on another network.
            dialogue.notify(&error.at(&host.name).to_string());
            return Ok(None);
        }
        let is_routed = !host.jump.is_empty() || host.proxy.is_some();
        // The system's ssh may get through where we have no key.
        if host.ssh.openssh.is_some() && is_routed {
            return Ok(None);
        }
        let held = Box::pin(self.outwait_sleep(host, wake, environment, dialogue, true)).await;
        held.map(Some).map_err(|error| error.at(&host.name))
    }

    async fn outwait_sleep(
        &self,
        host: &Host,
        wake: &Wake,
        environment: &Environment,
        dialogue: &Dialogue,
        tells: bool,
    ) -> Result<HeldWay, Error> {
        let Some(client) = self.client() else { return Ok(Box::new(())) };
        let (seat, mut host) = (self.seat(host), host.clone());
        let held = client.hold_way(&mut host, &seat, environment, dialogue).await?;
        let (started, mut last, mut has_told) = (Instant::now(), None, false);
        tokio::select! {
            answered = self.probe(&host, environment, dialogue, &mut last) => answered?,
            never = resend(wake) => match never {},
            never = narrate(&host, wake, dialogue, &mut has_told), if tells => match never {},
            () = sleep(wake.timeout) => return Err(overslept(&host, wake, last)),
        }
        if has_told {
            let seconds = started.elapsed().as_secs_f32();
            dialogue.notify(&format!("{} is up after {seconds:.0}s.", host.name));
        }
        Ok(held)
    }

    /// Tries for as long as the host is only out of reach. `last` keeps the latest reason.
    async fn probe(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
        last: &mut Option<Error>,
    ) -> Result<(), Error> {
        let mut patience = FIRST_PATIENCE;
        loop {
            match timeout(patience, self.answers(host, environment, dialogue)).await {
                Ok(Ok(true)) => return Ok(()),
                Ok(Ok(false)) => {}
                Ok(Err(error)) => match error.kind() {
                    ErrorKind::Unreachable | ErrorKind::Timeout => *last = Some(error),
                    _ => return Err(error),
                },
                Err(_) => patience += PAUSE,
            }
            sleep(PAUSE).await;
        }
    }

    async fn answers(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<bool, Error> {
        let mut stream = self.dial(host, environment, dialogue).await?;
        if host.ssh.proxy_command.is_none() {
            return Ok(true);
        }
        // A ProxyCommand starts whether or not the host is there. Only sshd is sure to speak first.
        let spoke = async { stream.read_u8().await.is_ok() };
        Ok(match host.protocol {
            Protocol::Ssh => spoke.await,
            _ => timeout(FIRST_PATIENCE - PAUSE, spoke).await.unwrap_or(true),
        })
    }
}

fn settings(host: &Host) -> Result<&Wake, Error> {
    host.wake.as_deref().ok_or_else(|| {
        let message = match host.protocol {
            Protocol::Local | Protocol::Serial => {
                "it is not on the network; give the `mac` to a host that is".into()
            }
            _ if host.source == Origin::CommandLine.to_string() => {
                "it is not in the inventory, so no MAC address is known; check the name".into()
            }
            _ => format!("it has no MAC address; run `sessmux host set {} mac=…`", host.name),
        };
        Error::other(message)
    })
}

async fn send(wake: &Wake) -> Result<(), Error> {
    let Wake { mac, address, port, .. } = wake;
    let packet = [[0xff; 6].as_slice(), &mac.octets().repeat(16)].concat();
    let send = async {
        let found = lookup_host((address.as_str(), *port)).await?.min_by_key(SocketAddr::is_ipv6);
        let to = found.ok_or_else(|| io::Error::other("it has no address"))?;
        let socket = match to {
            SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).await?,
            SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)).await?,
        };
        socket.set_broadcast(true)?;
        for _ in 0..COPIES {
            socket.send_to(&packet, to).await?;
        }
        Ok(())
    };
    send.await.map_err(|cause: io::Error| {
        let message = format!(
            "cannot send the wake packet to {address} port {port}: {cause}; check wake_address"
        );
        Error::new(ErrorKind::Unreachable, message)
    })
}

async fn resend(wake: &Wake) -> Infallible {
    loop {
        sleep(RESEND).await;
        _ = send(wake).await;
    }
}

async fn narrate(host: &Host, wake: &Wake, dialogue: &Dialogue, has_told: &mut bool) -> Infallible {
    let (Host { name, port, .. }, started) = (host, Instant::now());
    sleep(QUIET).await;
    *has_told = true;
    dialogue.notify(&format!(
        "Waking {name}: waiting up to {:?} for port {port}. Ctrl-C gives up.",
        wake.timeout
    ));
    loop {
        sleep(REPORT).await;
        dialogue.notify(&format!("No answer from {name} after {}s.", started.elapsed().as_secs()));
    }
}

fn overslept(host: &Host, wake: &Wake, last: Option<Error>) -> Error {
    let Wake { mac, address, timeout, .. } = wake;
    let last = last.map(|error| {
        let text = error.to_string();
        format!(" ({})", text.split_once("; ").map_or(&*text, |(cause, _advice)| cause))
    });
    let message = format!(
        "port {} has not answered within {timeout:?}{}; check that {mac} is right and that \
         packets to {address} reach it, or wait longer",
        host.port,
        last.unwrap_or_default(),
    );
    Error::new(ErrorKind::Timeout, message)
}
