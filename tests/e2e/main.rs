//! Runs the real program on a pty, against real peers, and reads the outer screen.

mod broadcast;
mod commands;
mod config;
mod exec;
mod floods;
mod keys;
mod programs;
mod server;
mod ssh;
mod tunnels;
mod user;
