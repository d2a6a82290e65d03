//! Carries requests over a channel, and matches the replies to them.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::BytesMut;
use parking_lot::Mutex;
use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;

use super::packet::{Answer, Reply, Request, Verb, malformed};
use crate::ssh::Connection;

const VERSION: u32 = 3;
/// How long a goodbye may take.
const GRACE: Duration = Duration::from_secs(2);

type Asker = Option<oneshot::Sender<Reply>>;
type Waiting = Mutex<HashMap<u32, Asker>>;

/// The queue holds no more than the copies have in flight, which they limit.
#[derive(Clone)]
pub(super) struct Exchange {
    requests: mpsc::UnboundedSender<(Request, Asker)>,
    ending: Arc<OnceLock<String>>,
    running: watch::Receiver<()>,
}

impl Exchange {
    /// Also gives the server's greeting, which lists its extensions.
    pub(super) async fn start(connection: Arc<Connection>) -> io::Result<(Self, Reply)> {
        let (channel, writer) = connection.open_session().await.map_err(io::Error::other)?.split();
        let mut replies = Replies { channel, input: BytesMut::new(), connection };
        // A request fails only if the connection has ended, which the replies show too.
        let _ = writer.request_subsystem(true, "sftp").await;
        replies.confirmation().await?;
        let greeting = tokio::select! {
            greeting = replies.next() => greeting,
            Ok(()) = writer.data_bytes(Request::new(Verb::Init).finish(VERSION)) => {
                replies.next().await
            }
        };
        let greeting = greeting?.of_kind(Answer::Version)?;
        if greeting.id != VERSION {
            let message = format!("the host speaks SFTP {}, and not {VERSION}", greeting.id);
            return Err(io::Error::other(message));
        }

        let (requests, mut queue) = mpsc::unbounded_channel();
        let (is_running, running) = watch::channel(());
        let exchange = Self { requests, ending: Arc::default(), running };
        let ending = exchange.ending.clone();
        tokio::spawn(async move {
            let waiting = Waiting::default();
            tokio::select! {
                () = send(&mut queue, &writer, &waiting) => {}
                error = replies.deliver(&waiting) => drop(ending.set(error.to_string())),
            }
            drop((queue, waiting));
            let goodbye = async {
                let _ = writer.close().await;
                if let Some(connection) = Arc::into_inner(replies.connection) {
                    connection.close().await;
                }
            };
            let _ = timeout(GRACE, goodbye).await;
            drop(is_running);
        });
        Ok((exchange, greeting))
    }

    /// If the future is dropped while the request is still queued, it is not sent.
    pub(super) async fn ask(&self, request: Request, wanted: Answer) -> io::Result<Reply> {
        let (asker, reply) = oneshot::channel();
        let _ = self.requests.send((request, Some(asker)));
        let ended = |_| {
            let reason = self.ending.get().map_or("SFTP has ended", String::as_str);
            io::Error::new(ErrorKind::ConnectionAborted, reason)
        };
        reply.await.map_err(ended)?.of_kind(wanted)
    }

    /// Sends a request whose outcome does not matter.
    pub(super) fn tell(&self, request: Request) {
        let _ = self.requests.send((request, None));
    }

    /// If this is the last clone, waits for the goodbye to be said.
    pub(super) async fn close(self) {
        let Self { requests, mut running, .. } = self;
        if requests.strong_count() == 1 {
            drop(requests);
            let _ = timeout(GRACE, running.changed()).await;
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }
}

async fn send(
    queue: &mut mpsc::UnboundedReceiver<(Request, Asker)>,
    writer: &ChannelWriteHalf<Msg>,
    waiting: &Waiting,
) {
    let mut id = 0u32;
    while let Some((request, asker)) = queue.recv().await {
        if !asker.as_ref().is_some_and(oneshot::Sender::is_closed) {
            id = id.wrapping_add(1);
            waiting.lock().insert(id, asker);
            let _ = writer.data_bytes(request.finish(id)).await;
        }
    }
}

struct Replies {
    channel: ChannelReadHalf,
    input: BytesMut,
    connection: Arc<Connection>,
}

impl Replies {
    async fn confirmation(&mut self) -> io::Result<()> {
        while self.input.is_empty() && !matches!(self.receive().await?, ChannelMsg::Success) {}
        Ok(())
    }

    async fn next(&mut self) -> io::Result<Reply> {
        loop {
            if let Some(reply) = Reply::take(&mut self.input)? {
                return Ok(reply);
            }
            self.receive().await?;
        }
    }

    async fn receive(&mut self) -> io::Result<ChannelMsg> {
        // russh's queue never yields by itself.
        tokio::task::coop::consume_budget().await;
        let Some(message) = self.channel.wait().await else {
            return Err(io::Error::other(self.connection.lost().await));
        };
        match &message {
            ChannelMsg::Data { data } => self.input.extend_from_slice(data),
            ChannelMsg::Failure => {
                return Err(io::Error::other(
                    "the host refused SFTP; add `Subsystem sftp internal-sftp` to its sshd_config",
                ));
            }
            ChannelMsg::Eof | ChannelMsg::Close => {
                return Err(io::Error::other(
                    "the host's SFTP server has quit; see that it is installed, and the host's log",
                ));
            }
            _ => {}
        }
        Ok(message)
    }

    async fn deliver(&mut self, waiting: &Waiting) -> io::Error {
        loop {
            let reply = match self.next().await {
                Ok(reply) => reply,
                Err(error) => return error,
            };
            match waiting.lock().remove(&reply.id) {
                Some(Some(asker)) => _ = asker.send(reply),
                Some(None) => {}
                None => return malformed(),
            }
        }
    }
}
