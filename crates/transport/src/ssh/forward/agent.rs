//! Lending the user's agent to a host.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use russh::client::Msg;
use russh::keys::agent::AgentSessionBinding;
use russh::keys::agent::client::AgentClient;
use russh::{ChannelOpenFailure, ChannelWriteHalf};
use sessmux_inventory::Agent;
use tokio::net::UnixStream;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::PATIENCE;
use super::inbox::Incoming;
use super::relay::relay;
use crate::Remote;

/// The most connections that one host has to the agent at once. Further ones wait.
const STREAMS: usize = 128;

pub(super) struct ForwardedAgent {
    /// Opened anew for each channel, since it may be a link that moves.
    socket: PathBuf,
    binding: Option<AgentSessionBinding>,
    streams: Semaphore,
}

impl Remote {
    /// Lets the program about to start on `channel` use the agent, if the host's settings say so.
    pub(crate) async fn offer_agent(&self, channel: &ChannelWriteHalf<Msg>) {
        let socket = match &self.host.ssh.forward_agent {
            Agent::Socket(socket) => socket.as_os_str(),
            Agent::FromEnvironment => self.environment.get_os("SSH_AUTH_SOCK").unwrap_or_default(),
            _ => return,
        };
        if socket.is_empty() {
            return;
        }
        self.connection.observed.inbox.agent.lock().get_or_insert_with(|| {
            Arc::new(ForwardedAgent {
                socket: self.environment.folder().join(socket),
                binding: self.connection.handle.agent_session_binding().cloned(),
                streams: Semaphore::new(STREAMS),
            })
        });
        let _ = channel.agent_forward(false).await;
    }
}

impl ForwardedAgent {
    pub(super) async fn serve(self: Arc<Self>, Incoming { channel, reply }: Incoming) {
        let _place = self.streams.acquire().await;
        match timeout(PATIENCE, self.connect()).await {
            Ok(Ok(agent)) => {
                reply.accept().await;
                relay(channel, agent, None).await;
            }
            _ => reply.reject(ChannelOpenFailure::ConnectFailed).await,
        }
    }

    /// Tells the agent which host is asking, so that it can hold keys to their destinations.
    async fn connect(&self) -> io::Result<UnixStream> {
        let mut agent = UnixStream::connect(&self.socket).await?;
        let Some(binding) = &self.binding else { return Ok(agent) };
        let bound = AgentClient::connect(&mut agent).bind_session(binding, true).await;
        match bound {
            // An agent that knows no bindings may hang up. One that refuses must not get to forget.
            Err(russh::keys::Error::IO(_)) => UnixStream::connect(&self.socket).await,
            _ => Ok(agent),
        }
    }
}
