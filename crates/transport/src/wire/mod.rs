//! Telnet, raw TCP and serial ports, and what the terminal of any host may need translated.

mod codec;
mod console;
mod dial;
pub(crate) mod net;
pub(crate) mod serial;
mod telnet;
pub(crate) mod translate;

use std::time::Duration;

use bytes::Bytes;
use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_vt::Size;

pub(crate) use self::codec::Decoder;
pub use self::console::Console;
pub(crate) use self::translate::translate;
use crate::{Connector, Dialogue, Error, Link};

/// How long a dropped link may take to send its last input.
const GRACE: Duration = Duration::from_secs(2);

impl Connector {
    /// Opens a host whose protocol is telnet, raw TCP or serial.
    pub(crate) async fn open_wire(
        &self,
        host: &Host,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        match host.protocol {
            Protocol::Serial => serial::open(host, dialogue).await,
            _ => Ok(net::link(self.dial(host, environment, dialogue).await?, host, size)),
        }
    }
}

/// About `limit` bytes from the start, with no CR LF cut in two.
fn portion(data: &Bytes, limit: usize) -> Bytes {
    let is_cut = data.get(limit - 1..=limit) == Some(b"\r\n");
    data.slice(..data.len().min(limit + usize::from(is_cut)))
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
