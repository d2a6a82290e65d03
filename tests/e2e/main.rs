//! Runs the real program on a pty, against real peers, and reads the outer screen.

mod arranging;
mod automation;
mod broadcast;
mod cluster;
mod commands;
mod config;
mod copy_mode;
mod cp;
mod descriptors;
mod exec;
mod floods;
mod keepass;
mod keys;
mod lockout;
mod look;
mod mouse;
mod programs;
mod routes;
mod scripts;
mod server;
mod ssh;
mod tunnels;
mod user;
