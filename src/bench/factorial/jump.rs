//! The route through a jump host.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use sessmux_inventory::Host;
use sessmux_transport::{Remote, Stream, Traffic};
use tokio::time::timeout;

use crate::bench::lab::Lab;

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_REPLY: usize = 64 * 1024;

pub(super) struct Jump {
    hop: Arc<Host>,
    /// Where the host finds its own SSH server, if it is its own jump host.
    itself: Option<(IpAddr, u16)>,
}

impl Jump {
    pub(super) async fn new(lab: &Lab, usual: &Remote, via: Option<Arc<Host>>) -> Result<Self> {
        if let Some(hop) = via {
            return Ok(Self { hop, itself: None });
        }
        // Behind NAT, neither the address nor the port is the one that was dialled.
        let told = timeout(PATIENCE, own_end(usual)).await.unwrap_or(Ok(None))?;
        let itself = told.unwrap_or(([127, 0, 0, 1].into(), lab.host.port));
        Ok(Self { hop: lab.variant(None, false).into(), itself: Some(itself) })
    }

    /// `None` if the host is its own.
    pub(super) fn name(&self) -> Option<&str> {
        self.itself.is_none().then_some(&self.hop.name)
    }

    pub(super) fn description(&self) -> String {
        match self.name() {
            Some(name) => format!("The jump is through {name}."),
            None => "The host jumps to itself, which adds a layer but no distance.".into(),
        }
    }

    pub(super) async fn connect(&self, lab: &Lab, mut host: Host) -> Result<Remote> {
        if let Some((address, port)) = self.itself {
            // It must show the key that is on record for the usual way.
            let known_as = match host.port {
                22 => host.address.clone(),
                port => format!("[{}]:{port}", host.address),
            };
            host.ssh.host_key_alias.get_or_insert(known_as);
            (host.address, host.port) = (address.to_string(), port);
        }
        (host.jump, host.via) = (vec![self.hop.name.clone()], vec![self.hop.clone()]);
        (host.proxy, host.ssh.proxy_command) = (None, None);
        let remote = lab.connect(&host, Traffic::Bulk).await;
        remote.context("the route through a jump host failed (--via names another)")
    }
}

async fn own_end(remote: &Remote) -> Result<Option<(IpAddr, u16)>> {
    let (mut execution, input) = remote.clone().exec("echo $SSH_CONNECTION", None).await?;
    drop(input);
    let mut reply = Vec::new();
    while let (Ok((stream, data)), ..LONGEST_REPLY) = (execution.read().await, reply.len()) {
        if stream == Stream::Stdout {
            reply.extend(data);
        }
    }
    execution.close(None).await;
    let reply = String::from_utf8_lossy(&reply);
    let mut words = reply.split_whitespace().rev();
    let port = words.next().and_then(|word| word.parse().ok());
    Ok(words.next().and_then(|word| word.parse().ok()).zip(port))
}
