//! The two directions of a session, whatever carries it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use sessmux_vt::Size;

use crate::wire::{self, Console, Decoder};
use crate::{Error, Process, Remote, local, ssh};

/// The most that one read gives, so that a flood is parsed in short turns.
const READ_LIMIT: usize = 64 * 1024;

/// An open session. Its halves work independently; dropping both closes it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Link {
    /// Its output.
    pub reader: Reader,
    /// Its input.
    pub writer: Writer,
    /// The SSH connection that carries it, if one does. Holding it keeps that open.
    pub remote: Option<Remote>,
    /// Its program, if that is local.
    pub process: Option<Process>,
    /// The controls of its line, if that is telnet or serial.
    pub console: Option<Console>,
}

/// The output of a session.
pub struct Reader {
    source: Source,
    pub(crate) decoder: Option<Box<Decoder>>,
    lent: Bytes,
    unread: Bytes,
    ending: Option<Ending>,
    guards: Vec<Guard>,
}

/// The input of a session.
pub struct Writer {
    sink: Sink,
    guards: Vec<Guard>,
}

/// Comes last in each half, so that the stream is closed first.
type Guard = Arc<dyn Any + Send + Sync>;

pub(crate) enum Source {
    Local(local::Output),
    Ssh(ssh::Output),
    Net(wire::net::Output),
    Serial(wire::serial::Output),
}

pub(crate) enum Sink {
    Local(local::Input),
    Ssh(ssh::Input),
    Net(wire::net::Input),
    Serial(wire::serial::Input),
    Translated(Box<wire::translate::Input>),
}

/// The result of a read. It will never be anything else, so a match needs no other arm.
#[derive(Debug, PartialEq, Eq)]
pub enum Received<'a> {
    /// Between 1 byte and 64 KiB of output.
    Data(&'a [u8]),
    /// All output has been read. Every later read says the same.
    Ended(Ending),
}

/// How a session ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its program exited with this status.
    Exited(u32),
    /// Its program was killed by this signal, such as `TERM`.
    Signalled(String),
    /// The host closed it and gave no status.
    Closed,
    /// The connection broke, for this reason.
    Lost(String),
}

impl Link {
    pub(crate) fn new(source: Source, sink: Sink) -> Self {
        let (lent, unread) = Default::default();
        let reader =
            Reader { source, decoder: None, lent, unread, ending: None, guards: Vec::new() };
        Self {
            reader,
            writer: Writer { sink, guards: Vec::new() },
            remote: None,
            process: None,
            console: None,
        }
    }

    /// Keeps `guard` until both halves are dropped.
    #[must_use]
    pub(crate) fn guarded(mut self, guard: Box<dyn Any + Send + Sync>) -> Self {
        let guard = Guard::from(guard);
        self.reader.guards.push(guard.clone());
        self.writer.guards.push(guard);
        self
    }
}

impl Reader {
    /// Waits for output or the end. Cancelling it loses nothing.
    pub async fn read(&mut self) -> Received<'_> {
        // An idle session holds no buffer.
        self.lent = Bytes::new();
        while self.unread.is_empty() {
            if let Some(ending) = &self.ending {
                return Received::Ended(ending.clone());
            }
            let next = match &mut self.source {
                Source::Local(output) => output.next().await,
                Source::Ssh(output) => output.next().await,
                Source::Net(output) => output.next().await,
                Source::Serial(output) => output.next().await,
            };
            match (next, &mut self.decoder) {
                (Ok(data), None) => self.unread = data,
                (Ok(data), Some(decoder)) => self.unread = decoder.decode(data),
                (Err(ending), _) => self.ending = Some(ending),
            }
        }
        self.lent = match self.unread.len() {
            ..=READ_LIMIT => std::mem::take(&mut self.unread),
            _ => self.unread.split_to(READ_LIMIT),
        };
        Received::Data(&self.lent)
    }
}

impl Writer {
    /// Waits for room, sends the start of `data` and says how much. If cancelled, it sent nothing.
    pub async fn write(&mut self, data: &Bytes) -> Result<usize, Error> {
        match &mut self.sink {
            _ if data.is_empty() => Ok(0),
            Sink::Local(input) => input.write(data).await,
            Sink::Ssh(input) => input.write(data).await,
            Sink::Net(input) => input.write(data).await,
            Sink::Serial(input) => input.write(data).await,
            Sink::Translated(input) => input.write(data).await,
        }
    }

    /// Tells the program its new size. It never waits for the host, nor behind unread input.
    pub async fn resize(&mut self, size: Size) {
        match &mut self.sink {
            Sink::Local(input) => input.resize(size),
            Sink::Ssh(input) => input.resize(size),
            Sink::Net(input) => input.resize(size),
            Sink::Serial(_) => {}
            Sink::Translated(input) => input.resize(size),
        }
    }

    /// Drops input that a local program has not read or a serial port has not sent, so that a
    /// Ctrl-C written next gets through. A network has no way to take input back.
    pub fn discard_unread(&mut self) {
        match &self.sink {
            Sink::Local(input) => input.discard_unread(),
            Sink::Serial(input) => input.discard_unsent(),
            Sink::Translated(input) => input.discard_unread(),
            Sink::Ssh(_) | Sink::Net(_) => {}
        }
    }

    /// Sends its input to `sink` from now on, and gives a writer for where it went before.
    pub(crate) fn divert(&mut self, sink: Sink) -> Self {
        Self { sink: std::mem::replace(&mut self.sink, sink), guards: self.guards.clone() }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(signal) => write!(f, "killed by signal {signal}"),
            Self::Closed => f.write_str("closed by the host"),
            Self::Lost(reason) => write!(f, "connection lost: {reason}"),
        }
    }
}

// Not derived, because the bytes of a session may hold a secret.
impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("ending", &self.ending).finish_non_exhaustive()
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
