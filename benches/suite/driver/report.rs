//! A short pass, with results for machines.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Build, median, readable};
use crate::fixture::MIB;

#[derive(Serialize)]
struct Entry {
    id: String,
    median_ns: f64,
    mib_per_s: Option<f64>,
    samples_ns: Vec<f64>,
}

pub(super) fn write(file: &Path, filter: &str) -> Result<()> {
    let (build, mut entries) = (Build(std::env::current_exe()?), Vec::new());
    for id in build.list(filter)? {
        let measurement = build.measure(&id)?;
        let median_ns = median(&measurement.nanoseconds);
        let mib_per_s = measurement.bytes.map(|bytes| bytes as f64 / MIB as f64 / median_ns * 1e9);
        let rate = mib_per_s.map(|rate| format!("{rate:10.1} MiB/s")).unwrap_or_default();
        println!("{id:40}{:>10}{rate}", readable(median_ns));
        entries.push(Entry { id, median_ns, mib_per_s, samples_ns: measurement.nanoseconds });
    }
    ensure!(!entries.is_empty(), "no benchmark matches {filter}");
    std::fs::write(file, serde_json::to_string_pretty(&entries)? + "\n")
        .with_context(|| format!("cannot write {}", file.display()))?;
    println!("Wrote {}", file.display());
    Ok(())
}
