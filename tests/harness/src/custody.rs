//! Making sure that a benchmark leaves no process, however it ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use tokio::signal::unix::{SignalKind, signal};

use crate::descendants;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Charge of all descendants of this process, so not for a test, which shares it with others.
/// Dropping it ends them.
#[non_exhaustive]
pub struct Custody;

impl Custody {
    /// Keeps servers that detach themselves as descendants, and has a signal [`interrupt`](Self::interrupt).
    #[must_use]
    pub fn take() -> Self {
        set_child_subreaper(Some(getpid())).expect("this is Linux");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
        let runtime = runtime.expect("descriptors are left");
        for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
            let _inside = runtime.enter();
            let mut signals = signal(kind).expect("it can be caught");
            runtime.spawn(async move {
                while signals.recv().await.is_some() {
                    Self::interrupt();
                }
            });
        }
        std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
        Self
    }

    /// Kills the descendants, so that whatever waits for them fails and cleans up.
    pub fn interrupt() {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        kill_descendants();
    }

    /// Whether that has happened.
    pub fn is_interrupted() -> bool {
        IS_INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Kills and reaps the descendants.
    pub fn end_all() {
        // Again and again, since a process may fork while it is being found.
        while kill_descendants() > 0 {
            std::thread::sleep(Duration::from_millis(10));
            while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
        }
    }
}

impl Drop for Custody {
    fn drop(&mut self) {
        Self::end_all();
    }
}

fn kill_descendants() -> usize {
    let pids = descendants(getpid().as_raw_pid()).into_iter().filter_map(Pid::from_raw);
    pids.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count()
}
