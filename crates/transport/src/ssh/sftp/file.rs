//! A file or folder that is open on a host.

use std::io::{self, ErrorKind};

use bytes::Bytes;

use super::exchange::Exchange;
use super::packet::{Answer, Attributes, Reply, Request, Verb, malformed};

/// The protocol's limit.
const HANDLE_LIMIT: usize = 256;

/// Dropping it closes it, but only [`close`](Self::close) tells whether the writes held.
pub(crate) struct RemoteFile {
    exchange: Exchange,
    handle: Box<[u8]>,
    is_closed: bool,
}

impl RemoteFile {
    pub(super) async fn open(exchange: &Exchange, request: Request) -> io::Result<Self> {
        let handle = exchange.ask(request, Answer::Handle).await?.string()?;
        if handle.len() > HANDLE_LIMIT {
            return Err(malformed());
        }
        Ok(Self { exchange: exchange.clone(), handle: (*handle).into(), is_closed: false })
    }

    fn request(&self, verb: Verb) -> Request {
        Request::new(verb).string(&self.handle)
    }

    /// Gives nothing at the end of the file.
    pub(crate) async fn read(&self, offset: u64, length: usize) -> io::Result<Bytes> {
        let request = self.request(Verb::Read).long(offset).number(length as u32);
        let Some(mut reply) = unless_at_end(self.exchange.ask(request, Answer::Data).await)? else {
            return Ok(Bytes::new());
        };
        Some(reply.string()?).filter(|data| data.len() <= length).ok_or_else(malformed)
    }

    pub(super) async fn read_names(&self) -> io::Result<Option<Reply>> {
        unless_at_end(self.exchange.ask(self.request(Verb::ReadFolder), Answer::Names).await)
    }

    pub(crate) async fn write(&self, offset: u64, data: Bytes) -> io::Result<()> {
        let request = self.request(Verb::Write).long(offset).string(&data);
        drop(data);
        self.exchange.ask(request, Answer::Status).await.map(drop)
    }

    pub(crate) async fn change(&self, attributes: Attributes) -> io::Result<()> {
        let request = self.request(Verb::SetOpenStat).attributes(attributes);
        self.exchange.ask(request, Answer::Status).await.map(drop)
    }

    pub(crate) async fn close(mut self) -> io::Result<()> {
        self.is_closed = true;
        self.exchange.ask(self.request(Verb::Close), Answer::Status).await.map(drop)
    }
}

impl Drop for RemoteFile {
    fn drop(&mut self) {
        if !self.is_closed {
            self.exchange.tell(self.request(Verb::Close));
        }
    }
}

fn unless_at_end(reply: io::Result<Reply>) -> io::Result<Option<Reply>> {
    match reply {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        reply => reply.map(Some),
    }
}
