//! Transfers of zeros, in one direction at a time.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use serde::Serialize;
use sessmux_transport::Remote;

use super::lab::Lab;
use super::pipe::Pipe;
use super::sizing::{BLOCK, Sizing};

/// One script serves all transfers, so that no start of a login shell is timed. It writes no file,
/// and ends with its channel.
pub(super) const SCRIPT: &str = "while read way n; do case $way in \
    down) dd if=/dev/zero bs=32768 count=$n 2>/dev/null;; \
    up) head -c $n >/dev/null && echo;; *) false;; esac || exit; done";

static ZEROS: [u8; BLOCK as usize] = [0; BLOCK as usize];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Up,
    Down,
}

impl Direction {
    pub(super) const BOTH: [Self; 2] = [Self::Up, Self::Down];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
        }
    }
}

/// A pipe that runs [`SCRIPT`].
pub(super) struct Mover(pub(super) Pipe);

impl Mover {
    pub(super) async fn on(remote: &Remote) -> Result<Self> {
        Ok(Self(Pipe::remote(remote, SCRIPT, false).await?))
    }

    /// The time until the last byte has arrived, or the host has said so.
    pub(super) async fn transfer(
        &mut self,
        lab: &Lab,
        way: Direction,
        size: u64,
    ) -> Result<Duration> {
        if way == Direction::Down {
            return self.download(lab, size, &AtomicU64::new(0)).await;
        }
        lab.count(size);
        let mut request = vec![Bytes::from(format!("up {size}\n"))];
        request.resize(1 + (size / BLOCK) as usize, Bytes::from_static(&ZEROS));
        self.0.exchange(request, 1).await
    }

    pub(super) async fn download(
        &mut self,
        lab: &Lab,
        size: u64,
        arrived: &AtomicU64,
    ) -> Result<Duration> {
        lab.count(size);
        let request = vec![format!("down {}\n", size / BLOCK).into()];
        self.0.exchange_watched(request, size, arrived).await
    }

    /// What a transfer takes whatever its size: a round trip, and the start of a program.
    pub(super) async fn fixed_cost(&mut self, lab: &Lab) -> Result<Duration> {
        let mut least = Duration::MAX;
        for _ in 0..3 {
            lab.count(1);
            least = least.min(self.0.exchange(vec![Bytes::from_static(b"up 1\n\0")], 1).await?);
        }
        Ok(least)
    }

    pub(super) async fn size_for(
        &mut self,
        lab: &Lab,
        way: Direction,
        slot: Duration,
    ) -> Result<u64> {
        let mut sizing = Sizing::new(slot, lab.limits.size);
        while !sizing.settle(self.transfer(lab, way, sizing.size).await?) {}
        Ok(sizing.size)
    }
}
