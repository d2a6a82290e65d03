//! Waiting for something that gives no signal.

use std::time::{Duration, Instant};

/// How long any wait may last. It is only reached when a test fails, so it suits a busy machine.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// Polls until `done`, or panics saying `what` was awaited.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    let mut pause = Duration::from_millis(1);
    while !done() {
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(25));
    }
}
