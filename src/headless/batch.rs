//! What the logins of one command share.

use sessmux_core::Caller;
use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use sessmux_transport::{Connector, Dialogue};

pub(crate) struct Batch {
    pub(crate) connector: Connector,
    pub(crate) environment: Environment,
    pub(crate) dialogue: Dialogue,
}

impl Batch {
    /// Call it inside [`run`](super::run).
    pub(crate) fn new<'a>(caller: &Caller, hosts: impl IntoIterator<Item = &'a Host>) -> Self {
        Self {
            connector: Connector::batch().together(hosts),
            environment: caller.environment().clone(),
            dialogue: super::dialogue(),
        }
    }
}
