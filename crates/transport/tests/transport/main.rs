//! The transport against local ptys, real OpenSSH servers and the practice server.

mod challenges;
mod connecting;
mod forwards;
mod host_keys;
mod keys;
mod local;
mod mock;
mod passwords;
mod practice;
mod session;
mod streams;
mod unasked;
mod user;
