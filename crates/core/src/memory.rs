//! Giving freed memory back to the system, which glibc does by itself only at the end of a heap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// One pass serves all the panes that free memory within this time.
const GATHERING: Duration = Duration::from_millis(200);

static IS_DUE: AtomicBool = AtomicBool::new(false);

pub(crate) fn release_soon() {
    let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
    if !IS_DUE.swap(true, Ordering::Relaxed) {
        runtime.spawn(async {
            tokio::time::sleep(GATHERING).await;
            IS_DUE.store(false, Ordering::Relaxed);
            tokio::task::spawn_blocking(release);
        });
    }
}

#[allow(unsafe_code)]
fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0)
    };
}
