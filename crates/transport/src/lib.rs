//! Byte streams to local programs and SSH hosts, for sessmux.
