//! The transport against local ptys, real OpenSSH servers and the practice server.

mod algorithms;
mod challenges;
mod connecting;
mod credentials;
mod dropbear;
mod fleet;
mod forwards;
mod host_keys;
mod jumps;
mod keys;
mod local;
mod lockout;
mod mock;
mod passwords;
mod practice;
mod proxies;
mod session;
mod sharing;
mod streams;
mod unasked;
mod user;
