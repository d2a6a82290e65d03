//! The user's SSH agent.

use std::path::PathBuf;
use std::time::Duration;

use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::AgentClient;
use sessmux_inventory::{Agent as Setting, Host};
use sessmux_secrets::Environment;
use tokio::net::UnixStream;

use crate::descriptors::exhaustion;
use crate::ssh::Connection;

/// A forwarded agent whose own connection has died accepts and then never answers.
const LIST_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) type Agent = AgentClient<UnixStream>;

/// The agent and its keys, or why they cannot be had. `None` if the host uses no agent.
pub(super) async fn open(
    host: &Host,
    environment: &Environment,
    connection: &Connection,
) -> Option<Result<(Agent, Vec<AgentIdentity>), String>> {
    let socket: PathBuf = match &host.ssh.identity_agent {
        Setting::FromEnvironment => {
            environment.get_os("SSH_AUTH_SOCK").filter(|s| !s.is_empty())?.into()
        }
        Setting::Socket(socket) => socket.clone(),
        _ => return None,
    };
    let socket = environment.folder().join(socket);
    let list = async {
        let mut agent = Agent::connect_uds(&socket).await?;
        // Keys that are limited to some hosts need this. An agent that does not know it may hang up.
        if let Some(binding) = connection.handle.agent_session_binding()
            && agent.bind_session(binding, false).await.is_err()
        {
            agent = Agent::connect_uds(&socket).await?;
        }
        let identities = agent.request_identities().await?;
        Ok::<_, russh::keys::Error>((agent, identities))
    };
    let listed = tokio::time::timeout(LIST_TIMEOUT, list).await.ok().and_then(Result::ok);
    Some(listed.ok_or_else(|| match exhaustion() {
        Some(cause) => format!("cannot reach the agent: {cause}"),
        None => format!("the agent at {} does not answer", socket.display()),
    }))
}
