//! When two hosts may use one connection.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sessmux_inventory::Host;

/// A host, compared by its name and by what defines the connection to it. Tags, and the lines
/// that the settings stand on, make no difference.
#[derive(Clone)]
pub(super) struct Identity(pub(super) Arc<Host>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        same(&self.0, &other.0)
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.name.hash(state);
    }
}

fn same(a: &Arc<Host>, b: &Arc<Host>) -> bool {
    Arc::ptr_eq(a, b)
        || (&a.name, &a.address, a.port, &a.user) == (&b.name, &b.address, b.port, &b.user)
            && (&a.password, &a.proxy, &a.forwards) == (&b.password, &b.proxy, &b.forwards)
            && (&a.ssh, &a.terminal) == (&b.ssh, &b.terminal)
            && (!a.via.is_empty() || a.jump == b.jump)
            && a.via.len() == b.via.len()
            && a.via.iter().zip(&b.via).all(|(a, b)| same(a, b))
}
