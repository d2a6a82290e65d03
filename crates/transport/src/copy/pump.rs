//! Moves the bytes of one file, with many reads and writes in flight.

use std::io;

use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use futures_util::stream::{FuturesOrdered, FuturesUnordered};
use tokio::sync::Semaphore;

use super::open_file::OpenFile;

pub(super) enum Fault {
    Read(io::Error),
    Write(io::Error),
}

pub(super) struct Pump<'a> {
    pub(super) from: &'a OpenFile,
    pub(super) to: &'a OpenFile,
    /// Only a hint: logs grow, and the files of /proc claim to be empty.
    pub(super) size: u64,
    pub(super) chunk: usize,
    /// A permit for each chunk that is in memory.
    pub(super) room: &'a Semaphore,
}

impl Pump<'_> {
    /// Writes start in order, which servers in front of object stores insist on.
    pub(super) async fn run(&self, written: impl Fn(u64)) -> Result<(), Fault> {
        let (mut reads, mut writes) = (FuturesOrdered::new(), FuturesUnordered::new());
        let (mut next, mut is_at_end) = (0, false);
        let is_serial = matches!(self.to, OpenFile::LocalDevice(_));
        loop {
            let may_read = !is_at_end && (next <= self.size || reads.is_empty());
            let may_write = !is_serial || writes.is_empty();
            tokio::select! {
                biased;
                Some(length) = writes.next() => written(Result::map_err(length, Fault::Write)?),
                Some((offset, data, permit)) = reads.next(), if may_write => {
                    let data: Bytes = Result::map_err(data, Fault::Read)?;
                    let length = data.len();
                    if length < self.chunk {
                        is_at_end = true;
                        reads = FuturesOrdered::new();
                    }
                    if length > 0 {
                        writes.push(async move {
                            let _permit = permit;
                            self.to.write(offset, data).await.map(|()| length as u64)
                        });
                    }
                }
                permit = self.room.acquire(), if may_read => {
                    let offset = next;
                    reads.push_back(async move { (offset, self.fill(offset).await, permit) });
                    next += self.chunk as u64;
                }
                else => return Ok(()),
            }
        }
    }

    /// Reads a whole chunk, or less at the end of the file. One read may give less anywhere.
    async fn fill(&self, offset: u64) -> io::Result<Bytes> {
        let is_whole = |length: usize| length == self.chunk || offset + length as u64 == self.size;
        let first = self.from.read(offset, self.chunk).await?;
        if first.is_empty() || is_whole(first.len()) {
            return Ok(first);
        }
        let mut data = BytesMut::from(&*first);
        loop {
            let more = self.from.read(offset + data.len() as u64, self.chunk - data.len()).await?;
            data.extend_from_slice(&more);
            if more.is_empty() || is_whole(data.len()) {
                return Ok(data.freeze());
            }
        }
    }
}
