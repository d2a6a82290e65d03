//! The server's side of one practice connection.

use std::collections::HashMap;

use russh::server::{
    Auth, ChannelOpenHandle, Handler, Msg, Session, VerifiedPublicKey, run_stream,
};
use russh::{Channel, ChannelId, Pty};
use sessmux_secrets::Environment;
use sessmux_vt::Size;
use tokio::io::{DuplexStream, copy_bidirectional_with_sizes, duplex};
use tokio::task::JoinHandle;

use super::{Practice, command, shell};
use crate::ssh::{BULK_WINDOW, Stream};
use crate::{Program, spawn};

/// As [`PIPE`](super::PIPE), for larger windows.
const BULK_PIPE: usize = 64 * BULK_WINDOW as usize;
const COPY_BUFFER: usize = 256 * 1024;

pub(super) struct Server {
    name: String,
    environment: Environment,
    practice: Practice,
    /// Where it listens on 127.0.0.1, if it does.
    port: Option<u16>,
    /// Channels that have no shell yet, and the size of their pty.
    opened: HashMap<ChannelId, (Channel<Msg>, Option<Size>)>,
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
    pub(super) fn new(
        practice: Practice,
        name: &str,
        environment: &Environment,
        port: Option<u16>,
    ) -> Self {
        Self {
            name: name.into(),
            environment: environment.clone(),
            practice,
            port,
            opened: HashMap::new(),
            shells: HashMap::new(),
        }
    }

    /// The client sees whatever goes wrong here as a closed connection.
    pub(super) fn serve(self, pipe: DuplexStream) {
        let config = self.practice.config.clone();
        tokio::spawn(async move { run_stream(config, pipe, self).await?.await });
    }

    /// Serves a stream that can fill, through a pipe that cannot.
    pub(super) fn serve_stream(self, mut stream: impl Stream) {
        let (mut near, far) = duplex(BULK_PIPE);
        self.serve(far);
        tokio::spawn(async move {
            copy_bidirectional_with_sizes(&mut stream, &mut near, COPY_BUFFER, COPY_BUFFER).await
        });
    }
}

impl Handler for Server {
    type Error = russh::Error;

    async fn auth_publickey(
        &mut self,
        _: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Self::Error> {
        Ok(if key.public_key.key_data() == self.practice.user_key.public_key().key_data() {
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
        self.opened.insert(channel.id(), (channel, None));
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
        *size = Some(shell::size(columns, rows));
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
        let size = size.unwrap_or(Size::new(80, 24));
        let Ok(link) = shell::start(&self.name, size, &self.environment).await else {
            return session.channel_failure(id);
        };
        self.shells
            .insert(id, Running(tokio::spawn(shell::bridge(link, channel, session.handle()))));
        session.channel_success(id)
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        line: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        let (Some((channel, size)), Ok(line)) = (self.opened.remove(&id), str::from_utf8(line))
        else {
            return session.channel_failure(id);
        };
        let handle = session.handle();
        let task = match size {
            Some(size) => {
                let program = Program::command(["/bin/sh", "-c", line].map(String::from).into());
                let link = spawn(&program, size, &self.environment).await.ok();
                link.map(|link| tokio::spawn(shell::bridge(link, channel, handle)))
            }
            None => command::start(line, &self.environment)
                .ok()
                .map(|child| tokio::spawn(command::bridge(child, channel, handle))),
        };
        let Some(task) = task else { return session.channel_failure(id) };
        self.shells.insert(id, Running(task));
        session.channel_success(id)
    }

    /// It jumps only to itself, and dials nothing for that. Dropping `reply` refuses.
    async fn channel_open_direct_tcpip(
        &mut self,
        channel: Channel<Msg>,
        address: &str,
        port: u32,
        _: &str,
        _: u32,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        if address == "127.0.0.1" && self.port.map(u32::from) == Some(port) {
            reply.accept().await;
            Self::new(self.practice.clone(), &self.name, &self.environment, self.port)
                .serve_stream(channel.into_stream());
        }
        Ok(())
    }

    async fn channel_close(&mut self, id: ChannelId, _: &mut Session) -> Result<(), Self::Error> {
        self.opened.remove(&id);
        self.shells.remove(&id);
        Ok(())
    }
}
