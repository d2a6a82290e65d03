//! Runs the real program on a pty, against real peers, and reads the outer screen.

mod automation;
mod broadcast;
mod cluster;
mod commands;
mod config;
mod cp;
mod descriptors;
mod exec;
mod floods;
mod keepass;
mod keys;
mod lockout;
mod programs;
mod routes;
mod scripts;
mod server;
mod ssh;
mod tunnels;
mod user;
