//! Puts a host's encoding and keys between a link and its user.

use bytes::{Buf, Bytes};
use sessmux_inventory::Host;
use sessmux_vt::Size;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use super::codec::{Decoder, Encoder};
use super::{GRACE, portion};
use crate::link::Sink;
use crate::{Error, Link, Writer};

/// Small, because what the task holds counts as sent, and a slow line takes long over it.
const WRITE_LIMIT: usize = 1024;

/// Hands input to a task, because a cancelled write must not leave half a character behind.
pub(crate) struct Input {
    encoder: Encoder,
    /// Each piece comes with the count of discards before it.
    data: mpsc::Sender<(u64, Bytes)>,
    size: watch::Sender<Size>,
    discards: watch::Sender<u64>,
}

/// The link of a host with the default settings comes back as it is.
pub(crate) fn translate(mut link: Link, host: &Host, size: Size) -> Link {
    // What a viewer prints does not come from the host.
    if host.is_desktop() {
        return link;
    }
    link.reader.decoder = Decoder::of(&host.terminal).map(Box::new);
    if let Some(encoder) = Encoder::of(&host.terminal) {
        let ((data, queue), (size, sizes)) = (mpsc::channel(1), watch::channel(size));
        let (discards, discarded) = watch::channel(0);
        let input = Input { encoder, data, size, discards };
        let writer = link.writer.divert(Sink::Translated(input.into()));
        let mut dropped = sizes.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = forward(writer, queue, sizes, discarded) => {}
                () = async { while dropped.changed().await.is_ok() {} sleep(GRACE).await } => {}
            }
        });
    }
    link
}

impl Input {
    pub(crate) async fn write(&mut self, data: &Bytes) -> Result<usize, Error> {
        let place = self.data.reserve().await.map_err(|_| Error::ended())?;
        let data = portion(data, WRITE_LIMIT);
        place.send((*self.discards.borrow(), self.encoder.encode(&data).into()));
        Ok(data.len())
    }

    pub(crate) fn resize(&self, size: Size) {
        self.size.send_replace(size);
    }

    pub(crate) fn discard_unread(&self) {
        self.discards.send_modify(|count| *count += 1);
    }
}

async fn forward(
    mut writer: Writer,
    mut queue: mpsc::Receiver<(u64, Bytes)>,
    mut sizes: watch::Receiver<Size>,
    mut discards: watch::Receiver<u64>,
) {
    let (mut age, mut rest) = (0, Bytes::new());
    loop {
        tokio::select! {
            biased;
            Ok(()) = discards.changed() => {
                if age < *discards.borrow_and_update() {
                    rest.clear();
                }
                writer.discard_unread();
            }
            Ok(()) = sizes.changed() => {
                let size = *sizes.borrow_and_update();
                writer.resize(size).await;
            }
            written = writer.write(&rest), if !rest.is_empty() => match written {
                Ok(count) => rest.advance(count),
                Err(_) => return,
            },
            next = queue.recv(), if rest.is_empty() => match next {
                Some((age, _)) if age < *discards.borrow() => {}
                Some(next) => (age, rest) = next,
                None => return,
            },
        }
    }
}
