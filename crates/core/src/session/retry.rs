//! Connecting again by itself, after a lost link.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sessmux_inventory::Protocol;
use sessmux_transport::Link;

use super::{Origin, Session};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const PORT_PAUSE: Duration = Duration::from_millis(500);

/// Pauses that double, and start over once a link has lasted.
#[derive(Default)]
pub(super) struct Backoff {
    last_pause: Duration,
    connected: Option<Instant>,
}

impl Backoff {
    pub(super) fn connected(&mut self) {
        self.connected = Some(Instant::now());
    }

    fn next_pause(&mut self) -> Duration {
        if self.connected.take().is_some_and(|since| since.elapsed() > self.last_pause * 2) {
            self.last_pause = Duration::ZERO;
        }
        self.last_pause = (self.last_pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.last_pause
    }
}

impl Session {
    /// With a backoff, it tries for as long as the host is only out of reach.
    pub(super) async fn connect_patiently(
        self: &Arc<Self>,
        origin: &Origin,
        backoff: Option<&mut Backoff>,
    ) -> Result<Link, String> {
        let Some(backoff) = backoff else {
            return self.connect(origin).await.map_err(|failure| failure.reason);
        };
        // The link may have gone because the user has just turned the host off.
        let origin = &origin.without_waking();
        // Looking for a port costs nothing, and a board that is plugged in starts to talk at once.
        let is_port = origin
            .source
            .host()
            .is_some_and(|host| host.protocol == Protocol::Serial && host.launch.hooks.is_none());
        let mut told = String::new();
        loop {
            let pause = if is_port { PORT_PAUSE } else { backoff.next_pause() };
            if tokio::time::timeout(pause, self.interruption()).await.is_ok() {
                return Err(self.cancelled().reason);
            }
            match self.connect(origin).await {
                Ok(link) => return Ok(link),
                Err(failure) if !failure.may_pass => return Err(failure.reason),
                // Once is enough, or a night's outage would push the history out.
                Err(failure) if failure.reason == told => {}
                Err(failure) => {
                    self.note(&failure.reason);
                    told = failure.reason;
                }
            }
        }
    }

    async fn interruption(&self) {
        while !self.control.lock().interrupted {
            self.work.notified().await;
        }
    }
}

#[test]
fn pauses_double_up_to_a_limit_even_if_links_die_at_once() {
    let mut backoff = Backoff::default();
    let pauses = [(); 7].map(|()| {
        backoff.connected();
        backoff.next_pause().as_secs()
    });
    assert_eq!(pauses, [1, 2, 4, 8, 16, 30, 30]);
}
