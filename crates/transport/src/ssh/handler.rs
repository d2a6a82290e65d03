//! What russh tells us about a connection. These calls run in its loop, so none of them waits.

use std::io;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use russh::Channel;
use russh::client::{self, ChannelOpenHandle, DisconnectReason, Msg, Session};
use russh::keys::PublicKeyOrCertificate;
use tokio::sync::watch;

use super::forward::{Inbox, Incoming, Pace};
use super::host_key::HostKey;
use crate::{Dialogue, printable};

const CLOSED: &str = "the host closed the connection";

#[derive(Default)]
pub(super) struct Observed {
    pub(super) host_key: OnceLock<HostKey>,
    /// Who is shown banners. Nobody is, until the host is trusted or after the login.
    pub(super) audience: Mutex<Option<Dialogue>>,
    /// What the first key exchange agreed on.
    pub(super) negotiated: OnceLock<russh::Names>,
    pub(super) inbox: Inbox,
    pub(super) pace: Pace,
    reason: OnceLock<String>,
}

pub(super) struct Handler {
    pub(super) observed: Arc<Observed>,
    /// Its receivers learn of the end of the connection when it is dropped.
    pub(super) _running: watch::Sender<()>,
}

impl Observed {
    /// Why the connection ended.
    pub(super) fn reason(&self) -> &str {
        self.reason.get().map_or(CLOSED, String::as_str)
    }
}

impl client::Handler for Handler {
    type Error = russh::Error;

    /// Only notes the key. `Handshake` lets nothing be sent until it has been judged.
    async fn check_server_key(
        &mut self,
        key: &PublicKeyOrCertificate,
    ) -> Result<bool, Self::Error> {
        let key = HostKey::from(key);
        Ok(*self.observed.host_key.get_or_init(|| key.clone()) == key)
    }

    async fn kex_done(
        &mut self,
        _: Option<&[u8]>,
        names: &russh::Names,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.observed.negotiated.get_or_init(|| names.clone());
        Ok(())
    }

    async fn auth_banner(&mut self, banner: &str, _: &mut Session) -> Result<(), Self::Error> {
        if let Some(dialogue) = &*self.observed.audience.lock() {
            dialogue.notify(banner);
        }
        Ok(())
    }

    // russh refuses the other kinds of channel by itself.
    async fn server_channel_open_forwarded_tcpip(
        &mut self,
        channel: Channel<Msg>,
        address: &str,
        port: u32,
        _: &str,
        _: u32,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.observed.inbox.deliver_tcp(address, port, Incoming { channel, reply });
        Ok(())
    }

    async fn server_channel_open_forwarded_streamlocal(
        &mut self,
        channel: Channel<Msg>,
        path: &str,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.observed.inbox.deliver_socket(path, Incoming { channel, reply });
        Ok(())
    }

    async fn server_channel_open_agent_forward(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.observed.inbox.deliver_agent(Incoming { channel, reply });
        Ok(())
    }

    async fn disconnected(
        &mut self,
        reason: DisconnectReason<Self::Error>,
    ) -> Result<(), Self::Error> {
        let _ = self.observed.reason.set(match reason {
            DisconnectReason::ReceivedDisconnect(info) if info.message.is_empty() => CLOSED.into(),
            DisconnectReason::ReceivedDisconnect(info) => {
                format!("the host said \"{}\"", printable::line(&info.message))
            }
            DisconnectReason::Error(error) => describe(&error),
        });
        Ok(())
    }
}

pub(super) fn describe(error: &russh::Error) -> String {
    use russh::Error::{Disconnect, HUP, IO, KeepaliveTimeout, NoAuthMethod};
    match error {
        KeepaliveTimeout => "the host stopped answering keep-alives".into(),
        NoAuthMethod => "the host offers no way to log in".into(),
        Disconnect | HUP => CLOSED.into(),
        IO(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => CLOSED.into(),
        IO(cause) if cause.kind() == io::ErrorKind::TimedOut => "the host stopped answering".into(),
        other => printable::line(&other.to_string()),
    }
}
