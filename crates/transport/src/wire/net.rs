//! A session over a plain stream: raw TCP, or telnet.

use std::io;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use parking_lot::Mutex;
use sessmux_inventory::{Host, Protocol};
use sessmux_vt::Size;
use tokio::io::{AsyncRead, AsyncWriteExt, ReadBuf, ReadHalf, WriteHalf};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{sleep, timeout};

use super::console::Line;
use super::telnet::{self, Telnet};
use super::{Console, GRACE, portion};
use crate::link::{Sink, Source};
use crate::ssh::Stream;
use crate::{Ending, Error, Link};

const READ_SIZE: usize = 16 * 1024;
const WRITE_LIMIT: usize = 16 * 1024;
/// When this many writes wait for the host, the next one waits too.
const WRITE_QUEUE: usize = 4;
/// A server that asks and never reads is cut off once this many bytes of answers wait.
const REPLY_LIMIT: usize = 1 << 20;

pub(crate) struct Output {
    /// Never locked: it only lets a link be shared.
    stream: Mutex<ReadHalf<Box<dyn Stream>>>,
    talk: Option<Arc<Talk>>,
    /// An end that the user did not ask for is a loss, which a pane reconnects after.
    must_last: bool,
    _held: watch::Receiver<()>,
}

/// Hands input to a task, because an escaped byte must not be cut in two by a cancelled write.
pub(crate) struct Input {
    data: mpsc::Sender<Bytes>,
    talk: Option<Arc<Talk>>,
    _held: watch::Receiver<()>,
}

/// What the halves of a telnet session share.
pub(super) struct Talk {
    pub(super) telnet: Mutex<Telnet>,
    has_replies: Notify,
    data: mpsc::WeakSender<Bytes>,
}

pub(super) fn link(stream: Box<dyn Stream>, host: &Host, size: Size) -> Link {
    let (stream, outgoing) = tokio::io::split(stream);
    let (data, queue) = mpsc::channel(WRITE_QUEUE);
    let talk = (host.protocol == Protocol::Telnet).then(|| {
        let mut telnet = Telnet::new(&host.terminal, size);
        // On any other port, the server may take commands for text, so it has to start.
        if host.port == 23 {
            telnet.offer();
        }
        Arc::new(Talk { telnet: telnet.into(), has_replies: Notify::new(), data: data.downgrade() })
    });
    let (halves, _held) = watch::channel(());
    tokio::spawn(drive(outgoing, queue, talk.clone(), halves));
    let console = talk.clone().map(|talk| Console::of(Line::Telnet(talk)));
    let input = Input { data, talk: talk.clone(), _held: _held.clone() };
    let output = Output { stream: stream.into(), talk, must_last: host.reconnect, _held };
    Link { console, ..Link::new(Source::Net(output), Sink::Net(input)) }
}

impl Output {
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        tokio::task::coop::consume_budget().await;
        let read = std::future::poll_fn(|context| self.poll_read(context)).await;
        let has_left =
            || self.talk.as_ref().is_some_and(|it| it.telnet.lock().is_logout(Instant::now()));
        match (read, &self.talk) {
            (Ok(bytes), None) if !bytes.is_empty() => Ok(bytes),
            (Ok(bytes), Some(talk)) if !bytes.is_empty() => talk.receive(bytes),
            _ if has_left() => Err(Ending::Closed),
            (Ok(_), _) if self.must_last => Err(Ending::Lost("the host hung up".into())),
            (Ok(_), _) => Err(Ending::Closed),
            (Err(cause), _) => Err(Ending::Lost(cause.to_string())),
        }
    }

    /// On the stack, so that an idle session holds no buffer.
    fn poll_read(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Bytes>> {
        let mut room = [MaybeUninit::uninit(); READ_SIZE];
        let mut buffer = ReadBuf::uninit(&mut room);
        ready!(Pin::new(self.stream.get_mut()).poll_read(context, &mut buffer))?;
        Poll::Ready(Ok(Bytes::copy_from_slice(buffer.filled())))
    }
}

impl Input {
    pub(crate) async fn write(&self, data: &Bytes) -> Result<usize, Error> {
        let place = self.data.reserve().await.map_err(|_| Error::ended())?;
        let data = portion(data, WRITE_LIMIT);
        let count = data.len();
        place.send(match &self.talk {
            Some(talk) => talk.telnet.lock().send(data),
            None => data,
        });
        Ok(count)
    }

    pub(crate) fn resize(&self, size: Size) {
        if let Some(talk) = &self.talk {
            talk.telnet.lock().resize(size);
            talk.has_replies.notify_one();
        }
    }
}

impl Talk {
    fn receive(&self, bytes: Bytes) -> Result<Bytes, Ending> {
        let mut telnet = self.telnet.lock();
        let text = telnet.receive(bytes);
        match telnet.replies().len() {
            0 => {}
            1..REPLY_LIMIT => self.has_replies.notify_one(),
            _ => return Err(Ending::Lost("the host negotiates, and reads no answer".into())),
        }
        Ok(text)
    }

    /// It follows the input, unless that is stuck.
    pub(super) fn send_break(&self) -> Result<(), Error> {
        let data = self.data.upgrade().filter(|it| !it.is_closed()).ok_or_else(Error::ended)?;
        if data.try_send(Bytes::from_static(telnet::BREAK)).is_err() {
            self.telnet.lock().replies().extend(telnet::BREAK);
            self.has_replies.notify_one();
        }
        Ok(())
    }
}

/// Sends input until a write fails or both halves are dropped, then closes the stream.
async fn drive(
    mut stream: WriteHalf<Box<dyn Stream>>,
    queue: mpsc::Receiver<Bytes>,
    talk: Option<Arc<Talk>>,
    halves: watch::Sender<()>,
) {
    tokio::select! {
        _ = forward(&mut stream, queue, talk.as_deref()) => halves.closed().await,
        () = async { halves.closed().await; sleep(GRACE).await } => {}
    }
    let _ = timeout(GRACE, stream.shutdown()).await;
}

async fn forward(
    stream: &mut WriteHalf<Box<dyn Stream>>,
    mut queue: mpsc::Receiver<Bytes>,
    talk: Option<&Talk>,
) -> io::Result<()> {
    loop {
        let bytes = match talk {
            None => queue.recv().await,
            Some(talk) => {
                // They go first, so that what was typed after a resize finds the new size.
                let replies = std::mem::take(talk.telnet.lock().replies());
                tokio::select! {
                    biased;
                    () = async {}, if !replies.is_empty() => Some(replies.into()),
                    () = talk.has_replies.notified() => continue,
                    bytes = queue.recv() => bytes,
                }
            }
        };
        let Some(bytes) = bytes else { return Ok(()) };
        stream.write_all(&bytes).await?;
        stream.flush().await?;
    }
}
