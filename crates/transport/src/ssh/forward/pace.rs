//! Keeps tunnels from filling the way to the host, where keys would wait behind them.
//!
//! A host's window lets megabytes queue up in the network. So after each stretch of data the host
//! is pinged, and the next stretch but one waits for the answer.

use std::sync::{Arc, OnceLock};

use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::PATIENCE;
use crate::ssh::{Connection, WINDOW};

const STRETCH: usize = WINDOW as usize;

/// Shared by all tunnels of a connection. It holds nothing back until it is turned on.
#[derive(Default)]
pub(in crate::ssh) struct Pace(OnceLock<Mutex<Sent>>);

#[derive(Default)]
struct Sent {
    since_ping: usize,
    ping: Option<JoinHandle<()>>,
}

impl Pace {
    pub(in crate::ssh) fn turn_on(&self) {
        self.0.get_or_init(Mutex::default);
    }
}

/// Waits until `count` more bytes may be sent.
pub(super) async fn admit(connection: &Arc<Connection>, count: usize) {
    let Some(sent) = connection.observed.pace.0.get() else { return };
    let mut sent = sent.lock().await;
    sent.since_ping += count;
    if sent.since_ping >= STRETCH {
        sent.since_ping = 0;
        let connection = connection.clone();
        let ping = async move { drop(timeout(PATIENCE, connection.handle.send_ping()).await) };
        if let Some(earlier) = sent.ping.replace(tokio::spawn(ping)) {
            let _ = earlier.await;
        }
    }
}
