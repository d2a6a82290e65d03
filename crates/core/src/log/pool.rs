//! The threads that write all logs. There are none while nothing is logged.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::Sink;

/// More than one, so that a disk that hangs need not stop the logs on another.
const MOST_THREADS: usize = 4;
/// A thread ends after so long without work.
const LINGER: Duration = Duration::from_secs(10);
/// How long the end of the program waits for the disk.
const FAREWELL: Duration = Duration::from_secs(5);

static POOL: Mutex<Pool> =
    Mutex::new(Pool { due: BTreeMap::new(), serial: 0, threads: 0, idle: 0, open: 0 });
static WORK: Condvar = Condvar::new();
static ALL_CLOSED: Condvar = Condvar::new();

struct Pool {
    due: BTreeMap<(Instant, u64), Arc<Sink>>,
    serial: u64,
    threads: usize,
    idle: usize,
    /// How many logs have yet to be finished.
    open: usize,
}

/// Waits until every log has been closed and written, for at most 5 seconds, and says if they
/// were. Call it once the sessions have been told to end. This blocks.
pub fn finish_logs() -> bool {
    let mut pool = POOL.lock();
    !ALL_CLOSED.wait_while_for(&mut pool, |pool| pool.open > 0, FAREWELL).timed_out()
}

pub(super) fn opened() {
    POOL.lock().open += 1;
}

pub(super) fn finished() {
    POOL.lock().open -= 1;
    ALL_CLOSED.notify_all();
}

/// Has a thread serve `sink` after `delay`.
pub(super) fn schedule(sink: Arc<Sink>, delay: Duration) {
    let mut pool = POOL.lock();
    pool.serial += 1;
    let key = (Instant::now() + delay, pool.serial);
    pool.due.insert(key, sink);
    WORK.notify_one();
    if pool.idle < pool.due.len() && pool.threads < MOST_THREADS {
        // If this fails, the next write tries again.
        let thread = std::thread::Builder::new().name("log".into()).spawn(work);
        pool.threads += usize::from(thread.is_ok());
    }
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        let now = Instant::now();
        let until = match pool.due.first_entry() {
            Some(first) if first.key().0 <= now => {
                let sink = first.remove();
                MutexGuard::unlocked(&mut pool, move || sink.serve());
                continue;
            }
            Some(first) => first.key().0,
            None => now + LINGER,
        };
        let had_none = pool.due.is_empty();
        pool.idle += 1;
        let timed_out = WORK.wait_until(&mut pool, until).timed_out();
        pool.idle -= 1;
        if timed_out && had_none && pool.due.is_empty() {
            return pool.threads -= 1;
        }
    }
}
