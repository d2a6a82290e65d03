//! The server's side of one practice connection.

use std::collections::HashMap;

use russh::keys::PublicKey;
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, Pty};
use sessmux_secrets::Environment;
use sessmux_vt::Size;
use tokio::task::JoinHandle;

use super::shell;

pub(super) struct Server {
    name: String,
    environment: Environment,
    user_key: PublicKey,
    /// Channels that have no shell yet.
    opened: HashMap<ChannelId, (Channel<Msg>, Size)>,
    shells: HashMap<ChannelId, Running>,
}

/// Hangs up on the shell when dropped, even while a write to it is stuck.
struct Running(JoinHandle<()>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Server {
    pub(super) fn new(name: &str, environment: &Environment, user_key: &PublicKey) -> Self {
        Self {
            name: name.into(),
            environment: environment.clone(),
            user_key: user_key.clone(),
            opened: HashMap::new(),
            shells: HashMap::new(),
        }
    }
}

impl Handler for Server {
    type Error = russh::Error;

    async fn auth_publickey(
        &mut self,
        _: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Self::Error> {
        Ok(if key.public_key.key_data() == self.user_key.key_data() {
            Auth::Accept
        } else {
            Auth::reject()
        })
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.opened.insert(channel.id(), (channel, Size::new(80, 24)));
        reply.accept().await;
        Ok(())
    }

    async fn pty_request(
        &mut self,
        id: ChannelId,
        _: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        let Some((_, size)) = self.opened.get_mut(&id) else { return session.channel_failure(id) };
        *size = shell::size(columns, rows);
        session.channel_success(id)
    }

    async fn shell_request(
        &mut self,
        id: ChannelId,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        let Some((channel, size)) = self.opened.remove(&id) else {
            return session.channel_failure(id);
        };
        let Ok(link) = shell::start(&self.name, size, &self.environment).await else {
            return session.channel_failure(id);
        };
        self.shells
            .insert(id, Running(tokio::spawn(shell::bridge(link, channel, session.handle()))));
        session.channel_success(id)
    }

    async fn channel_close(&mut self, id: ChannelId, _: &mut Session) -> Result<(), Self::Error> {
        self.opened.remove(&id);
        self.shells.remove(&id);
        Ok(())
    }
}
