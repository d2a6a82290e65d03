//! Standard input, for every host that wants it.

use std::io::IsTerminal;

use bytes::{Bytes, BytesMut};
use parking_lot::Mutex;
use sessmux_transport::CommandInput;
use tokio::io::{AsyncReadExt, Stdin};

use crate::fleet::{Outcome, Status};

/// The most that is kept for hosts whose turn comes later.
const MOST_KEPT: usize = 1 << 30;
const CHUNK: usize = 128 << 10;

/// It is read only as fast as the fastest host takes it, so an idle pipe holds nothing up.
pub(super) struct SharedInput {
    /// `None` at the end of the input.
    reader: tokio::sync::Mutex<Option<Stdin>>,
    /// What was read so far and its size, unless there is only one host.
    kept: Option<Mutex<(Vec<Bytes>, usize)>>,
}

impl SharedInput {
    /// A terminal is read only for a host that has it to itself.
    pub(super) fn new(hosts: usize, is_raw: bool, is_wanted: bool) -> Self {
        let is_read = is_wanted && (is_raw || !std::io::stdin().is_terminal());
        Self {
            reader: is_read.then(tokio::io::stdin).into(),
            kept: (hosts > 1).then(Mutex::default),
        }
    }

    /// Sends all of it and then the end of the file, unless the command stops reading first. After
    /// an error, `input` is still open, so that the command cannot take a part for the whole.
    pub(super) async fn feed(&self, input: &mut Option<CommandInput>) -> Result<(), Outcome> {
        for index in 0.. {
            let (Some(chunk), Some(open)) = (self.chunk(index).await?, input.as_mut()) else {
                break;
            };
            if open.write(chunk).await.is_err() {
                break;
            }
        }
        *input = None;
        Ok(())
    }

    async fn chunk(&self, index: usize) -> Result<Option<Bytes>, Outcome> {
        let known = || self.kept.as_ref().and_then(|kept| kept.lock().0.get(index).cloned());
        if let Some(chunk) = known() {
            return Ok(Some(chunk));
        }
        let mut reader = self.reader.lock().await;
        let (None, Some(stdin)) = (known(), reader.as_mut()) else { return Ok(known()) };
        if self.kept.as_ref().is_some_and(|kept| kept.lock().1 > MOST_KEPT) {
            return Err(Outcome::error(
                Status::Failed,
                "standard input is over 1 GiB; send the file with `sessmux cp`",
            ));
        }
        let mut buffer = BytesMut::with_capacity(CHUNK);
        let read = stdin.read_buf(&mut buffer).await;
        if read.map_err(|error| {
            Outcome::error(Status::Failed, format!("cannot read standard input: {error}"))
        })? == 0
        {
            *reader = None;
            return Ok(None);
        }
        let Some(kept) = &self.kept else { return Ok(Some(buffer.freeze())) };
        // A copy, or each short read would keep a whole buffer.
        let (chunk, mut kept) = (Bytes::copy_from_slice(&buffer), kept.lock());
        kept.1 += chunk.len();
        kept.0.push(chunk.clone());
        Ok(Some(chunk))
    }
}
