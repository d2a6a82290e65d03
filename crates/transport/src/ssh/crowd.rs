//! The logins at one server, kept to as many as its `MaxStartups` allows.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::count::{Count, Counted};

/// The limit until the server drops a connection.
const MOST: usize = 32;
/// After this many logins with no drop, the limit rises by one.
const STREAK: usize = 16;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// How often a host tries again while the server lets nobody in.
const RETRIES: u32 = 5;
/// The longest wait for one of our own logins to free a place.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Crowd {
    places: Semaphore,
    state: Mutex<State>,
    /// Logins past the key exchange. One that waits for a person has no turn, but sshd counts it.
    admitted: Count,
    successes: watch::Sender<u64>,
}

struct State {
    limit: usize,
    /// The permits that exist. After a drop they are withdrawn as they come back.
    issued: usize,
    active: usize,
    streak: usize,
}

/// A turn at the server, given up when dropped.
pub(super) struct Place(Arc<Crowd>);

/// The retries of one host.
#[derive(Default)]
pub(super) struct Backoff {
    fruitless: u32,
    successes_seen: u64,
}

impl Crowd {
    pub(super) fn new() -> Self {
        Self {
            places: Semaphore::new(MOST),
            state: Mutex::new(State { limit: MOST, issued: MOST, active: 0, streak: 0 }),
            admitted: Count::default(),
            successes: watch::Sender::new(0),
        }
    }

    pub(super) async fn place(self: &Arc<Self>) -> Place {
        if let Ok(permit) = self.places.acquire().await {
            permit.forget();
        }
        self.state.lock().active += 1;
        Place(self.clone())
    }

    pub(super) fn admit(&self) -> Counted {
        self.admitted.enter()
    }

    pub(super) fn note_success(&self) {
        self.successes.send_modify(|count| *count += 1);
        let mut state = self.state.lock();
        state.streak += 1;
        if state.streak >= STREAK && state.limit < MOST {
            (state.streak, state.limit) = (0, state.limit + 1);
            if state.issued < state.limit {
                state.issued += 1;
                self.places.add_permits(1);
            }
        }
    }

    /// Waits before another try after a drop. False means that it is time to give up.
    pub(super) async fn pause(&self, backoff: &mut Backoff) -> bool {
        let successes = *self.successes.borrow();
        if std::mem::replace(&mut backoff.successes_seen, successes) != successes {
            backoff.fruitless = 0;
        }
        let pause = (FIRST_PAUSE * (1 << backoff.fruitless)).mul_f64(rand::random_range(0.5..1.5));
        match self.admitted.get() {
            0 if backoff.fruitless == RETRIES => return false,
            0 => backoff.fruitless += 1,
            ours => drop(timeout(LONGEST_PAUSE, self.admitted.below(ours)).await),
        }
        sleep(pause).await;
        true
    }
}

impl Place {
    /// The server dropped this connection, so it takes no more than the others under way.
    pub(super) fn dropped(self) {
        let mut state = self.0.state.lock();
        state.limit = state.limit.min(state.active - 1).max(1);
        state.streak = 0;
        state.issued -= self.0.places.forget_permits(state.issued - state.limit);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.active -= 1;
        if state.issued > state.limit {
            state.issued -= 1;
        } else {
            self.0.places.add_permits(1);
        }
    }
}
