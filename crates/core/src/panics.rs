//! Stopping a panic before it takes more with it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures_util::FutureExt;

/// All that a user is told of a panic, since its own message may quote a screen.
pub(crate) const BUG: &str = "a bug in sessmux; please report it with the server's log";

/// `None` after a panic, when the caller must not trust what `work` was changing.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// The same for a future.
pub(crate) fn caught_in<T>(work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
    AssertUnwindSafe(work).catch_unwind().map(Result::ok)
}

/// For tests: panics, quoting `text`, if that says "panic in PLACE" and the server was started
/// with `SESSMUX_TEST_PANICS`.
#[cfg(debug_assertions)]
#[track_caller]
pub(crate) fn trip(place: &str, text: impl AsRef<[u8]>) {
    static IS_ARMED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("SESSMUX_TEST_PANICS").is_some());
    if *IS_ARMED {
        let text = String::from_utf8_lossy(text.as_ref());
        assert!(!text.contains(&format!("panic in {place}")), "tripped by {text:?}");
    }
}

#[cfg(not(debug_assertions))]
pub(crate) fn trip(_: &str, _: impl AsRef<[u8]>) {}
