//! The parts of sessmux, one at a time, under criterion.
//!
//! `cargo bench --bench suite -- [FILTER]`. With `report` or `compare` as its first argument, it
//! does the work of `benches/run` or `benches/compare`.

mod bus;
mod ciphers;
mod draw;
mod driver;
mod emulator;
mod fixture;
mod fold;
mod matching;
mod streams;

/// The matcher is private to its crate, and from outside a pty would hide its speed.
#[allow(unused)]
#[path = "../../crates/automation/src/matcher/mod.rs"]
mod matcher;

use std::process::ExitCode;

use criterion::Criterion;

fn main() -> ExitCode {
    if matches!(std::env::args().nth(1).as_deref(), Some("report" | "compare")) {
        return driver::main();
    }
    sessmux_transport::raise_descriptor_limit();
    let _inside = fixture::RUNTIME.enter();
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    ciphers::add(&mut criterion);
    streams::add(&mut criterion);
    emulator::add(&mut criterion);
    draw::add(&mut criterion);
    bus::add(&mut criterion);
    matching::add(&mut criterion);
    fold::add(&mut criterion);
    criterion.final_summary();
    ExitCode::SUCCESS
}
