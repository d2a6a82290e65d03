//! Things that the logins under way share: turns to shake hands, and values that last as long.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sessmux_inventory::Host;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// sshd starts to drop connections when 10 are logging in.
const FOR_ONE_SERVER: usize = 8;
/// Enough to hide the round trips, and few enough that each ends well within its deadline.
const IN_ALL: usize = 64;

/// A value for each key, which lives while somebody holds it.
pub(super) struct Shared<K, V>(Mutex<HashMap<K, Weak<V>>>);

/// Limits the handshakes under way. The others wait in order.
pub(super) struct Gate {
    servers: Shared<(String, u16), Semaphore>,
    all: Arc<Semaphore>,
}

/// A place among the handshakes, given up when dropped.
pub(super) struct Turn {
    _permit: Option<OwnedSemaphorePermit>,
}

impl<K: Eq + Hash, V> Shared<K, V> {
    pub(super) fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut values = self.0.lock();
        if let Some(value) = values.get(&key).and_then(Weak::upgrade) {
            return value;
        }
        // Sweeping only when full keeps the cost of an insertion constant.
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
        }
        let value = Arc::new(make());
        values.insert(key, Arc::downgrade(&value));
        value
    }
}

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl Gate {
    /// Taken before dialling.
    pub(super) async fn turn_at(&self, host: &Host) -> Turn {
        let server = (host.address.to_ascii_lowercase(), host.port);
        let places = self.servers.get(server, || Semaphore::new(FOR_ONE_SERVER));
        Turn { _permit: places.acquire_owned().await.ok() }
    }

    /// Taken after dialling, so that hosts which are down hold up no others.
    pub(super) async fn turn(&self) -> Turn {
        Turn { _permit: self.all.clone().acquire_owned().await.ok() }
    }
}

impl Default for Gate {
    fn default() -> Self {
        Self { servers: Shared::default(), all: Arc::new(Semaphore::new(IN_ALL)) }
    }
}
