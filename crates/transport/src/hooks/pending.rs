//! The hooks that this process still owes, and the thread that runs them.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use sessmux_inventory::Hooks;
use tokio::runtime::{Builder, Handle};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::{Error, ErrorKind};

/// How long sessions get to close by themselves, at the end of the process.
const GRACE: Duration = Duration::from_secs(1);
/// How long `after` may wait for its turn then.
const QUEUEING: Duration = Duration::from_secs(300);

static COUNT: LazyLock<watch::Sender<usize>> = LazyLock::new(watch::Sender::default);
static IS_CLOSING: LazyLock<watch::Sender<bool>> = LazyLock::new(watch::Sender::default);
/// The most seconds that the `after` of any host may take.
static LONGEST: AtomicU64 = AtomicU64::new(0);

/// Counts one run of hooks until it is dropped.
pub(super) struct Pending(());

impl Pending {
    pub(super) fn new(hooks: &Hooks) -> Self {
        LONGEST.fetch_max(hooks.after.iter().map(|hook| hook.timeout.as_secs()).sum(), Relaxed);
        COUNT.send_modify(|count| *count += 1);
        Self(())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        COUNT.send_modify(|count| *count -= 1);
    }
}

/// Hooks have a thread of their own. A fork there delays no echo, and `after` runs even if a
/// script has stuck the runtime that connected.
pub(super) fn runtime() -> Result<Handle, Error> {
    static RUNTIME: parking_lot::Mutex<Option<Handle>> = parking_lot::Mutex::new(None);
    let start = || {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let thread = std::thread::Builder::new().name("hooks".into());
        thread.spawn(move || runtime.block_on(std::future::pending::<()>())).map(|_| handle)
    };
    let mut runtime = RUNTIME.lock();
    let handle = runtime.clone().map_or_else(start, Ok).map_err(|cause| {
        Error::other(format!("cannot start a thread for local commands: {cause}"))
    })?;
    Ok(runtime.insert(handle).clone())
}

pub(super) async fn closing() {
    _ = IS_CLOSING.subscribe().wait_for(|is_closing| *is_closing).await;
}

/// Waits until no `after` is owed.
pub async fn hooks_idle() {
    _ = COUNT.subscribe().wait_for(|count| *count == 0).await;
}

/// For the end of the process: runs every `after` that is owed, even for sessions that are still
/// open, and waits for them. Fails if that takes too long.
pub async fn finish_hooks() -> Result<(), Error> {
    if timeout(GRACE, hooks_idle()).await.is_ok() {
        return Ok(());
    }
    IS_CLOSING.send_replace(true);
    let limit = QUEUEING + Duration::from_secs(LONGEST.load(Relaxed));
    timeout(limit, hooks_idle()).await.map_err(|_| {
        let count = *COUNT.borrow();
        let message = format!("gave up on the after commands of {count} hosts; run them by hand");
        Error::new(ErrorKind::Timeout, message)
    })
}
