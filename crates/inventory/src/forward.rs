//! A forwarded port or socket.

/// One forward, as `-L`, `-R` or `-D` gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forward {}
