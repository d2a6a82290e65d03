//! `sessmux import`, and live sources.

mod ansible;
mod asbru;
mod command;
