//! A session channel: a remote shell on a pty, or a command.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Pty, Sig};
use sessmux_vt::Size;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::connection::{Connection, REPLY_TIMEOUT};
use crate::link::{Sink, Source};
use crate::{Ending, Error, ErrorKind, Link, Remote, Stream, TERM, printable};

/// The most that one write takes: one SSH packet.
const WRITE_LIMIT: usize = 32 * 1024;
/// When this many writes wait for the host, the next one waits too.
const WRITE_QUEUE: usize = 4;
/// How long a dropped link may take to send its last input, and again to say goodbye.
const GRACE: Duration = Duration::from_secs(2);
const SPEED: u32 = 38_400;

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
    size: watch::Sender<Option<Size>>,
    _held: watch::Receiver<()>,
}

pub(crate) async fn open_shell(remote: Remote, size: Size) -> Result<Link, Error> {
    let command = remote.host.ssh.remote_command.as_deref();
    let (output, input, _) = open(remote.clone(), Some(size), command).await?;
    Ok(Link { remote: Some(remote), ..Link::new(Source::Ssh(output), Sink::Ssh(input)) })
}

/// Starts `command` or a shell, on a pty if there is a size. The task ends once the channel is
/// closed and both halves are dropped.
pub(crate) async fn open(
    remote: Remote,
    size: Option<Size>,
    command: Option<&str>,
) -> Result<(Output, Input, JoinHandle<()>), Error> {
    let started = timeout(REPLY_TIMEOUT, start(&remote, size, command)).await.map_err(|_| {
        Error::new(ErrorKind::Timeout, "logged in, but nothing was started; see the host's log")
    });
    let (channel, write_half, early) = started??;

    let (halves, _held) = watch::channel(());
    let (data, queue) = mpsc::channel(WRITE_QUEUE);
    let (size, sizes) = watch::channel(size);
    let (connection, closed) = (remote.connection.clone(), Arc::new(Notify::new()));
    let task = tokio::spawn(drive(remote, write_half, queue, sizes, halves, closed.clone()));
    let input = Input { data, size, _held: _held.clone() };
    Ok((Output { channel, connection, early, status: None, closed, _held }, input, task))
}

async fn start(
    remote: &Remote,
    size: Option<Size>,
    command: Option<&str>,
) -> Result<(ChannelReadHalf, Channel, Option<ChannelMsg>), Error> {
    let (mut replies, channel) = remote.connection.open_session().await?.split();
    // A request fails only if the connection has ended, which the replies show too.
    if let Some(Size { columns, rows }) = size {
        let terminal = &remote.host.terminal;
        let modes = [
            (Pty::VERASE, if terminal.backspace == Some(b"\x08") { 0x08 } else { 0x7f }),
            (Pty::IUTF8, terminal.encoding.is_none().into()),
            (Pty::TTY_OP_ISPEED, SPEED),
            (Pty::TTY_OP_OSPEED, SPEED),
        ];
        let term = terminal.term.as_deref().unwrap_or(TERM);
        let _ = channel.request_pty(true, term, columns.into(), rows.into(), 0, 0, &modes).await;
    }
    remote.offer_agent(&channel).await;
    for (name, value) in &remote.host.ssh.variables {
        let _ = channel.set_env(false, name.as_str(), value.as_str()).await;
    }
    let _ = match command {
        Some(command) => channel.exec(true, command).await,
        None => channel.request_shell(true).await,
    };
    let program = if command.is_some() { "the command" } else { "a shell" };
    for wanted in size.map(|_| "a terminal").into_iter().chain([program]) {
        loop {
            match replies.wait().await {
                Some(ChannelMsg::Success) => break,
                Some(ChannelMsg::WindowAdjusted { .. }) => {}
                Some(ChannelMsg::Failure) => {
                    let _ = channel.close().await;
                    let message =
                        format!("the host refused {wanted}; check what this account may do");
                    return Err(Error::other(message));
                }
                // Some devices start talking before they confirm.
                early @ Some(_) => return Ok((replies, channel, early)),
                None => return Err(remote.connection.lost().await),
            }
        }
    }
    Ok((replies, channel, None))
}

impl Output {
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        self.next_piece().await.map(|(_, data)| data)
    }

    pub(crate) async fn next_piece(&mut self) -> Result<(Stream, Bytes), Ending> {
        loop {
            // russh's queue never yields by itself.
            tokio::task::coop::consume_budget().await;
            let message = match self.early.take() {
                None => self.channel.wait().await,
                early => early,
            };
            match message {
                Some(ChannelMsg::Data { data }) => return Ok((Stream::Stdout, data)),
                Some(ChannelMsg::ExtendedData { data, .. }) => return Ok((Stream::Stderr, data)),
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
        self.size.send_replace(Some(size));
    }
}

/// Sends input until the session ends or both halves are dropped, then closes it.
async fn drive(
    remote: Remote,
    channel: Channel,
    queue: mpsc::Receiver<Bytes>,
    sizes: watch::Receiver<Option<Size>>,
    halves: watch::Sender<()>,
    closed: Arc<Notify>,
) {
    let has_pty = sizes.borrow().is_some();
    let send_all = async {
        forward(&channel, queue, sizes).await;
        if !has_pty && !halves.is_closed() {
            let _ = channel.eof().await;
        }
        halves.closed().await;
    };
    // russh never wakes a write that waits for window, so each way to end is raced against it.
    let abandoned = tokio::select! {
        biased;
        () = closed.notified() => false,
        _ = remote.ended() => false,
        () = send_all => true,
        () = async { halves.closed().await; tokio::time::sleep(GRACE).await } => true,
    };
    let _ = timeout(GRACE, async {
        // With no pty to hang up, closing the channel would leave the command running.
        if abandoned && !has_pty {
            let _ = channel.signal(Sig::TERM).await;
        }
        let _ = channel.close().await;
        halves.closed().await;
        remote.close().await;
    })
    .await;
}

async fn forward(
    channel: &Channel,
    mut queue: mpsc::Receiver<Bytes>,
    mut sizes: watch::Receiver<Option<Size>>,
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

async fn resize(channel: &Channel, sizes: &mut watch::Receiver<Option<Size>>) {
    let Some(Size { columns, rows }) = *sizes.borrow_and_update() else { return };
    let _ = channel.window_change(columns.into(), rows.into(), 0, 0).await;
}
