//! Standard input, of which every host's script gets all.

use tokio::io::AsyncReadExt;
use tokio::sync::Mutex;

const LIMIT: usize = 1 << 30;
pub(super) const PIECE: usize = 64 << 10;

pub(super) struct Stdin {
    source: Mutex<tokio::io::Stdin>,
    seen: parking_lot::Mutex<Vec<u8>>,
}

impl Default for Stdin {
    fn default() -> Self {
        Self { source: tokio::io::stdin().into(), seen: Default::default() }
    }
}

impl Stdin {
    /// The bytes from `offset` on, which are none at the end. Cancel-safe.
    pub(super) async fn read(&self, offset: usize) -> Result<Vec<u8>, String> {
        if let Some(piece) = self.seen_at(offset) {
            return Ok(piece);
        }
        let mut source = self.source.lock().await;
        if let Some(piece) = self.seen_at(offset) {
            return Ok(piece);
        }
        if offset >= LIMIT {
            return Err(format!("standard input is over {} GiB; read a file", LIMIT >> 30));
        }
        let mut piece = Vec::with_capacity(PIECE);
        let read = source.read_buf(&mut piece).await;
        read.map_err(|cause| format!("cannot read standard input: {cause}"))?;
        self.seen.lock().extend(&piece);
        Ok(piece)
    }

    fn seen_at(&self, offset: usize) -> Option<Vec<u8>> {
        Some(self.seen.lock().get(offset..)?.chunks(PIECE).next()?.into())
    }
}
