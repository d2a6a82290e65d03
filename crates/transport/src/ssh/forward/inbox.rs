//! Channels that the host opens. Only those that we asked for are taken.

use std::sync::Arc;

use parking_lot::Mutex;
use russh::Channel;
use russh::client::{ChannelOpenHandle, Msg};
use sessmux_inventory::Endpoint;
use tokio::sync::mpsc;

use super::agent::ForwardedAgent;
use super::remote::on_the_wire;

/// A channel that awaits our consent. Dropping it refuses it.
pub(in crate::ssh) struct Incoming {
    pub(in crate::ssh) channel: Channel<Msg>,
    pub(in crate::ssh) reply: ChannelOpenHandle,
}

#[derive(Default)]
pub(in crate::ssh) struct Inbox {
    forwards: Mutex<Vec<(Endpoint, mpsc::Sender<Incoming>)>>,
    pub(super) agent: Mutex<Option<Arc<ForwardedAgent>>>,
}

impl Inbox {
    /// Passes on what arrives `at` the host, for as long as the receiver lives.
    pub(super) fn expect(&self, at: &Endpoint, taker: &mpsc::Sender<Incoming>) {
        let mut forwards = self.forwards.lock();
        forwards.retain(|(_, other)| !other.is_closed() && !other.same_channel(taker));
        forwards.push((at.clone(), taker.clone()));
    }

    pub(in crate::ssh) fn deliver_tcp(&self, address: &str, port: u32, incoming: Incoming) {
        let is_port = |at: &Endpoint| matches!(at, Endpoint::Tcp(_, own) if *own != 0 && u32::from(*own) == port);
        let is_address =
            |at: &Endpoint| matches!(at, Endpoint::Tcp(own, _) if on_the_wire(own) == address);
        // Some servers name the address that they bound, not the one that they were given.
        let taker = self.only(is_port).or_else(|| self.only(|at| is_port(at) && is_address(at)));
        if let Some(taker) = taker {
            let _ = taker.try_send(incoming);
        }
    }

    pub(in crate::ssh) fn deliver_socket(&self, path: &str, incoming: Incoming) {
        if let Some(taker) = self.only(|at| matches!(at, Endpoint::Socket(own) if own == path)) {
            let _ = taker.try_send(incoming);
        }
    }

    pub(in crate::ssh) fn deliver_agent(&self, incoming: Incoming) {
        if let Some(agent) = self.agent.lock().clone() {
            tokio::spawn(agent.serve(incoming));
        }
    }

    /// The taker of the one forward that fits. It is never a guess.
    fn only(&self, fits: impl Fn(&Endpoint) -> bool) -> Option<mpsc::Sender<Incoming>> {
        let forwards = self.forwards.lock();
        let mut found = forwards.iter().filter(|(at, taker)| fits(at) && !taker.is_closed());
        let (first, taker) = found.next()?;
        found.all(|(at, _)| at == first).then(|| taker.clone())
    }
}
