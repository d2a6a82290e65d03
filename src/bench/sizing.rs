//! How much to transfer.

use std::time::Duration;

/// Transfers are whole blocks, each the most that an SSH packet holds.
pub(crate) const BLOCK: u64 = 32 * 1024;

/// Finds the size that fills a time slot, by trying growing ones. That also warms the path up.
pub(super) struct Sizing {
    slot: Duration,
    most: u64,
    pub(super) size: u64,
}

impl Sizing {
    pub(super) fn new(slot: Duration, most: u64) -> Self {
        Self { slot, most: (most / BLOCK).max(1) * BLOCK, size: BLOCK }
    }

    /// Takes the time of a try at `size`, and says whether `size` is now the answer.
    pub(super) fn settle(&mut self, took: Duration) -> bool {
        // On a long path a short try is mostly waiting, so only one near the slot tells the rate.
        let (tried, factor) = (self.size, self.slot.div_duration_f64(took).min(4.0));
        let blocks = ((tried / BLOCK) as f64 * factor) as u64;
        self.size = (blocks * BLOCK).clamp(BLOCK, self.most);
        factor < 1.7 || self.size == tried || self.size == self.most
    }
}

#[test]
fn a_transfer_fills_its_slot_but_is_never_above_the_limit_or_empty() {
    let size_at = |rate: f64, most| {
        let mut sizing = Sizing::new(Duration::from_secs(1), most);
        while !sizing.settle(Duration::from_secs_f64(sizing.size as f64 / rate)) {}
        sizing.size
    };
    assert_eq!(size_at(4_194_304.0, 32 << 20), 4 << 20);
    assert_eq!(size_at(1e12, (32 << 20) + 5), 32 << 20);
    assert_eq!(size_at(100.0, 32 << 20), BLOCK);
}
