//! Carrying bytes between a channel and a socket. Each direction ends by itself.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use russh::client::Msg;
use russh::{Channel, ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, Notify};
use tokio::time::{sleep, timeout};

use super::pace;
use crate::ssh::{Connection, Stream};

pub(super) const PACKET: usize = 32 * 1024;
/// How long a stream that is over may take to finish by itself.
const GRACE: Duration = Duration::from_secs(5);
/// Each packet may earn a window adjustment, and russh stops the whole connection once too many
/// of them are unread. So no more than this are sent while the socket takes nothing.
const PACKETS_UNHEARD: usize = 4096;

/// Runs until both directions have ended, and leaves the channel closed.
pub(super) async fn relay(
    channel: Channel<Msg>,
    stream: impl Stream,
    paced: Option<&Arc<Connection>>,
) {
    let (mut from_host, to_host) = channel.split();
    let (from_socket, to_socket) = tokio::io::split(stream);
    let (writing, host_is_done) = (Mutex::new(()), Notify::new());
    let mut down = pin!(download(&mut from_host, to_socket, &writing, &host_is_done));
    let mut up = pin!(upload(from_socket, &to_host, &writing, paced));
    // russh never wakes a write that waits for window, so only `down` can tell of the end.
    let is_closed = tokio::select! {
        received = &mut down => {
            if received.is_err() {
                // The peer is gone, but what it sent before still counts.
                let _ = timeout(GRACE, up).await;
            }
            received.is_ok()
        }
        sent = &mut up => sent.is_ok() && tokio::select! {
            received = down => received.is_ok(),
            // The host gets to close first, or russh keeps a trace of the channel for good.
            () = async { host_is_done.notified().await; sleep(GRACE).await } => false,
        },
    };
    if !is_closed {
        let _ = to_host.close().await;
    }
}

/// Returns `Ok` once the channel is closed.
async fn download(
    channel: &mut ChannelReadHalf,
    mut socket: impl AsyncWrite + Unpin,
    writing: &Mutex<()>,
    host_is_done: &Notify,
) -> io::Result<()> {
    loop {
        // russh's queue never yields by itself.
        tokio::task::coop::consume_budget().await;
        match channel.wait().await {
            Some(ChannelMsg::Data { data }) => {
                let _writing = writing.lock().await;
                socket.write_all(&data).await?;
            }
            Some(ChannelMsg::Eof) => {
                let _ = socket.shutdown().await;
                host_is_done.notify_one();
            }
            Some(ChannelMsg::Close) | None => return Ok(()),
            Some(_) => {}
        }
    }
}

/// Fails only if the socket does. If the connection has, `download` still has its last bytes.
async fn upload(
    mut socket: impl AsyncRead + Unpin,
    channel: &ChannelWriteHalf<Msg>,
    writing: &Mutex<()>,
    paced: Option<&Arc<Connection>>,
) -> io::Result<()> {
    let mut buffer = BytesMut::new();
    loop {
        for _ in 0..PACKETS_UNHEARD {
            buffer.reserve(PACKET);
            let count = (&mut socket).take(PACKET as u64).read_buf(&mut buffer).await?;
            if count == 0 {
                let _ = channel.eof().await;
                return Ok(());
            }
            if let Some(connection) = paced {
                pace::admit(connection, count).await;
            }
            if channel.data_bytes(buffer.split().freeze()).await.is_err() {
                return Ok(());
            }
        }
        drop(writing.lock().await);
    }
}
