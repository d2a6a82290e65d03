//! Which of a host's panes holds a forward that they all want.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use sessmux_inventory::{Endpoint, Forward, Host};
use tokio::sync::Mutex;

/// Ports belong to the whole process, and so does this.
static CLAIMS: parking_lot::Mutex<BTreeMap<String, Weak<Claim>>> =
    parking_lot::Mutex::new(BTreeMap::new());

#[derive(Default)]
pub(super) struct Claim {
    /// Locked by a new pane while it tries, so that the next knows whether anyone listens.
    pub(super) trying: Mutex<()>,
    /// Locked by the pane that listens.
    pub(super) held: Arc<Mutex<()>>,
}

impl Claim {
    pub(super) fn on(forward: &Forward, host: &Host) -> Arc<Self> {
        if matches!(forward.listen, Endpoint::Tcp(_, 0)) {
            return Arc::default();
        }
        let Host { name, user, address, port, jump, .. } = host;
        let key = format!("{:?}", (name, user, address, port, jump, forward));
        let mut claims = CLAIMS.lock();
        claims.retain(|_, claim| claim.strong_count() > 0);
        claims.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let claim = Arc::default();
            claims.insert(key, Arc::downgrade(&claim));
            claim
        })
    }
}
