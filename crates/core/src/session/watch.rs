//! How a session tells a client that its screen has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;

/// A flag that wakes its owner when it goes up. While it stays up, raising it wakes nobody, so a
/// flood costs a client one wake-up for each frame.
#[derive(Debug)]
pub(crate) struct Flag {
    raised: AtomicBool,
    owner: Arc<Notify>,
}

impl Flag {
    pub(crate) fn new(owner: &Arc<Notify>, raised: bool) -> Self {
        Self { raised: raised.into(), owner: owner.clone() }
    }

    pub(crate) fn raise(&self) {
        if !self.raised.swap(true, Ordering::AcqRel) {
            self.owner.notify_one();
        }
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Ordering::Acquire)
    }

    pub(crate) fn take(&self) -> bool {
        self.raised.swap(false, Ordering::AcqRel)
    }
}

/// One client's interest in one session's screen. Dropping it ends the interest.
pub struct Watch {
    pub(super) changed: Flag,
    pub(super) bell: Flag,
    pub(super) copied: Mutex<Option<Bytes>>,
}

impl Watch {
    /// Whether the screen has changed since `take_change`.
    pub fn has_changed(&self) -> bool {
        self.changed.is_raised()
    }

    /// The same, and forgets the change. Call it before reading the screen.
    pub fn take_change(&self) -> bool {
        self.changed.take()
    }

    /// The last that the program has given the clipboard since the last call. It comes with a change.
    pub fn take_copied(&self) -> Option<Bytes> {
        self.copied.lock().take()
    }

    /// Whether the bell has rung since the last call.
    pub fn take_bell(&self) -> bool {
        self.bell.take()
    }
}
