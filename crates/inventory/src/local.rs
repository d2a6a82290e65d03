//! Facts about this machine and its user.

use std::sync::LazyLock;

use nix::unistd::{Uid, User};

use crate::Environment;

/// The login name from the user database, which is where ssh takes it from.
pub(crate) fn account() -> Option<&'static str> {
    static NAME: LazyLock<Option<String>> =
        LazyLock::new(|| Some(User::from_uid(Uid::current()).ok()??.name));
    NAME.as_deref()
}

/// This machine's host name.
pub(crate) fn machine() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// The login name, or the client's word for it where the uid has no entry, as in containers.
pub(crate) fn user(environment: &Environment) -> &str {
    account().or_else(|| environment.get("USER")).unwrap_or_default()
}
