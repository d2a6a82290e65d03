//! A remote shell on a pty.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Pty, Sig};
use sessmux_vt::Size;
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;

use super::connection::{Connection, REPLY_TIMEOUT};
use crate::link::{Sink, Source};
use crate::{Dialogue, Ending, Error, ErrorKind, Link, Remote, TERM, printable};

/// The most that one write takes: one SSH packet.
const WRITE_LIMIT: usize = 32 * 1024;
/// When this many writes wait for the host, the next one waits too.
const WRITE_QUEUE: usize = 4;
/// How long a dropped link may take to send its last input, and again to say goodbye.
const GRACE: Duration = Duration::from_secs(2);
const MODES: &[(Pty, u32)] = &[
    (Pty::VERASE, 0x7f),
    (Pty::IUTF8, 1),
    (Pty::TTY_OP_ISPEED, 38_400),
    (Pty::TTY_OP_OSPEED, 38_400),
];

type Channel = ChannelWriteHalf<Msg>;

pub(crate) struct Output {
    channel: ChannelReadHalf,
    connection: Arc<Connection>,
    /// What came while the shell was being started.
    early: Option<ChannelMsg>,
    status: Option<Ending>,
    closed: Arc<Notify>,
    _held: watch::Receiver<()>,
}

/// Hands input to a task, because a cancelled write in russh loses a part of the window.
pub(crate) struct Input {
    data: mpsc::Sender<Bytes>,
    size: watch::Sender<Size>,
    _held: watch::Receiver<()>,
}

pub(crate) async fn open_shell(
    remote: Remote,
    size: Size,
    _dialogue: &Dialogue,
) -> Result<Link, Error> {
    let connection = remote.connection.clone();
    let started = timeout(REPLY_TIMEOUT, start(&connection, size)).await.map_err(|_| {
        Error::new(ErrorKind::Timeout, "logged in, but no shell was started; see the host's log")
    });
    let (channel, write_half, early) = started??;

    let (halves, _held) = watch::channel(());
    let (data, queue) = mpsc::channel(WRITE_QUEUE);
    let (size, sizes) = watch::channel(size);
    let closed = Arc::new(Notify::new());
    tokio::spawn(drive(connection.clone(), write_half, queue, sizes, halves, closed.clone()));
    let input = Input { data, size, _held: _held.clone() };
    let output = Output { channel, connection, early, status: None, closed, _held };
    Ok(Link { remote: Some(remote), ..Link::new(Source::Ssh(output), Sink::Ssh(input)) })
}

async fn start(
    connection: &Connection,
    size: Size,
) -> Result<(ChannelReadHalf, Channel, Option<ChannelMsg>), Error> {
    let (mut replies, channel) = connection.open_session().await?.split();
    // A request fails only if the connection has ended, which the replies show too.
    let _ =
        channel.request_pty(true, TERM, size.columns.into(), size.rows.into(), 0, 0, MODES).await;
    let _ = channel.request_shell(true).await;
    for wanted in ["a terminal", "a shell"] {
        loop {
            match replies.wait().await {
                Some(ChannelMsg::Success) => break,
                Some(ChannelMsg::WindowAdjusted { .. }) => {}
                Some(ChannelMsg::Failure) => {
                    let message =
                        format!("the host refused {wanted}; check what this account may do");
                    return Err(Error::new(ErrorKind::Other, message));
                }
                // Some devices start talking before they confirm.
                early @ Some(_) => return Ok((replies, channel, early)),
                None => return Err(connection.lost().await),
            }
        }
    }
    Ok((replies, channel, None))
}

impl Output {
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        loop {
            // russh's queue never yields by itself.
            tokio::task::coop::consume_budget().await;
            let message = match self.early.take() {
                None => self.channel.wait().await,
                early => early,
            };
            match message {
                Some(ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. }) => {
                    return Ok(data);
                }
                Some(ChannelMsg::ExitStatus { exit_status }) => {
                    self.status = Some(Ending::Exited(exit_status))
                }
                Some(ChannelMsg::ExitSignal { signal_name, .. }) => {
                    self.status = Some(Ending::Signalled(match signal_name {
                        Sig::Custom(name) => printable::line(&name),
                        standard => format!("{standard:?}"),
                    }));
                }
                Some(ChannelMsg::Close | ChannelMsg::Failure) => {
                    self.closed.notify_one();
                    return Err(self.status.take().unwrap_or(Ending::Closed));
                }
                Some(_) => {}
                None => {
                    let reason = self.connection.ended().await;
                    return Err(self.status.take().unwrap_or_else(|| Ending::Lost(reason.into())));
                }
            }
        }
    }
}

impl Input {
    pub(crate) async fn write(&self, data: &Bytes) -> Result<usize, Error> {
        let count = data.len().min(WRITE_LIMIT);
        self.data.send(data.slice(..count)).await.map_err(|_| Error::ended())?;
        Ok(count)
    }

    pub(crate) fn resize(&self, size: Size) {
        self.size.send_replace(size);
    }
}

/// Sends input until the session ends or both halves are dropped, then closes it.
async fn drive(
    connection: Arc<Connection>,
    channel: Channel,
    queue: mpsc::Receiver<Bytes>,
    sizes: watch::Receiver<Size>,
    halves: watch::Sender<()>,
    closed: Arc<Notify>,
) {
    // russh never wakes a write that waits for window, so each way to end is raced against it.
    tokio::select! {
        biased;
        () = closed.notified() => {}
        _ = connection.ended() => {}
        () = async { forward(&channel, queue, sizes).await; halves.closed().await } => {}
        () = async { halves.closed().await; tokio::time::sleep(GRACE).await } => {}
    }
    let _ = timeout(GRACE, async {
        let _ = channel.close().await;
        connection.close().await;
    })
    .await;
}

async fn forward(
    channel: &Channel,
    mut queue: mpsc::Receiver<Bytes>,
    mut sizes: watch::Receiver<Size>,
) {
    loop {
        let data = tokio::select! {
            Ok(()) = sizes.changed() => {
                resize(channel, &mut sizes).await;
                continue;
            }
            data = queue.recv() => data,
        };
        let Some(data) = data else { return };
        // What was typed after a resize must find the new size.
        if sizes.borrow().has_changed() {
            resize(channel, &mut sizes).await;
        }
        let mut sent = pin!(channel.data_bytes(data));
        loop {
            tokio::select! {
                biased;
                sent = &mut sent => if sent.is_ok() { break } else { return },
                Ok(()) = sizes.changed() => resize(channel, &mut sizes).await,
            }
        }
    }
}

async fn resize(channel: &Channel, sizes: &mut watch::Receiver<Size>) {
    let Size { columns, rows } = *sizes.borrow_and_update();
    let _ = channel.window_change(columns.into(), rows.into(), 0, 0).await;
}
