//! The limit on open descriptors.

use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

static ORIGINAL: OnceLock<Rlimit> = OnceLock::new();

/// Lets this process open as many descriptors as the system allows.
///
/// Programs started by [`spawn`](crate::spawn) keep the original limit, because some use `select`
/// or close every possible descriptor.
pub fn raise_descriptor_limit() {
    let original = *ORIGINAL.get_or_init(|| getrlimit(Resource::Nofile));
    // macOS reports no hard limit, but refuses more than the second of these.
    for wanted in [original.maximum.unwrap_or(1 << 20), 10_240] {
        let raised = Rlimit { current: Some(wanted), ..original };
        if original.current.is_none_or(|current| current >= wanted)
            || setrlimit(Resource::Nofile, raised).is_ok()
        {
            return;
        }
    }
}

/// The limit before it was raised, if it was.
pub(super) fn original() -> Option<Rlimit> {
    ORIGINAL.get().copied()
}
