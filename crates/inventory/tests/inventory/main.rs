//! The inventory through its public API, on files in a scratch home folder.

mod config;
mod consoles;
mod editing;
mod home;
mod import;
mod openssh;
mod resolution;
mod routes;
mod selection;
mod ssh_config;
