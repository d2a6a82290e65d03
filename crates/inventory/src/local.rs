//! Facts about this machine and its user.

use std::sync::LazyLock;

use nix::unistd::{Uid, User};

/// The login name from the user database, which is where ssh takes it from.
pub(crate) fn account() -> Option<&'static str> {
    static NAME: LazyLock<Option<String>> =
        LazyLock::new(|| Some(User::from_uid(Uid::current()).ok()??.name));
    NAME.as_deref()
}
