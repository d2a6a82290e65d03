//! An SSH server on loopback that puts one text into every field that it controls.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::{Algorithm, PrivateKey};
use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session, run_stream};
use russh::{Channel, ChannelId, Disconnect, MethodKind, Sig, SshId};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

/// The user `asks` gets a question, `quits` is disconnected, and all others get output and a signal.
pub(super) struct Mock {
    pub(super) port: u16,
    _runtime: Runtime,
}

struct Connection {
    text: &'static str,
    user: String,
}

impl Mock {
    pub(super) fn start(text: &'static str) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut config = Config::default();
        config.server_id = SshId::Standard(format!("SSH-2.0-mock {text}").into());
        config.keys = vec![PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).unwrap()];
        config.methods = [MethodKind::KeyboardInteractive][..].into();
        config.auth_rejection_time = Duration::ZERO;
        let config = Arc::new(config);
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (config, handler) = (config.clone(), Connection { text, user: String::new() });
                tokio::spawn(async { run_stream(config, stream, handler).await?.await });
            }
        });
        Self { port, _runtime: runtime }
    }
}

impl Connection {
    fn talk(&self, channel: ChannelId, session: &mut Session) -> Result<(), russh::Error> {
        let text = self.text;
        session.channel_success(channel)?;
        session.data(channel, format!("{text}\n"))?;
        session.extended_data(channel, 1, format!("{text}\n"))?;
        session.exit_signal_request(channel, Sig::Custom(text.into()), false, text, "")?;
        session.close(channel)
    }
}

impl Handler for Connection {
    type Error = russh::Error;

    async fn authentication_banner(&mut self) -> Result<Option<String>, Self::Error> {
        Ok(Some(self.text.into()))
    }

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Self::Error> {
        self.user = user.into();
        Ok(if user == "asks" { Auth::reject() } else { Auth::Accept })
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        _: &str,
        _: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        let (name, instructions) = (self.text.into(), self.text.into());
        let prompts = Cow::Owned(vec![(format!("{} Token:", self.text).into(), false)]);
        Ok(response.map_or(Auth::Partial { name, instructions, prompts }, |_| Auth::Accept))
    }

    async fn channel_open_session(
        &mut self,
        _: Channel<Msg>,
        reply: ChannelOpenHandle,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        reply.accept().await;
        match self.user == "quits" {
            true => session.disconnect(Disconnect::ByApplication, self.text, ""),
            false => Ok(()),
        }
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(russh::Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, id: ChannelId, to: &mut Session) -> Result<(), Self::Error> {
        self.talk(id, to)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        _: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        self.talk(channel, session)
    }

    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        self.talk(channel, session)
    }
}
