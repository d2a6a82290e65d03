//! One built suite, run through criterion's own command line.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sessmux_harness::Home;

const SHORT: &str = "--warm-up-time 0.1 --measurement-time 0.4 --sample-size 10 --nresamples 1001";

pub(super) struct Build(pub(super) PathBuf);

pub(super) struct Measurement {
    /// For one iteration, in each sample.
    pub(super) nanoseconds: Vec<f64>,
    /// In one iteration, if the benchmark counts them.
    pub(super) bytes: Option<u64>,
}

#[derive(Deserialize)]
struct Samples {
    iters: Vec<f64>,
    times: Vec<f64>,
}

impl Build {
    pub(super) fn list(&self, filter: &str) -> Result<Vec<String>> {
        let listing = self.run(&["--list", "--", filter], &Home::new())?;
        let ids = listing.lines().filter_map(|line| line.strip_suffix(": benchmark"));
        Ok(ids.map(String::from).collect())
    }

    /// In a new process, whose layout in memory and place on the cores are part of the noise.
    pub(super) fn measure(&self, id: &str) -> Result<Measurement> {
        let results = Home::new();
        self.run(&Vec::from_iter(SHORT.split(' ').chain(["--exact", id])), &results)?;
        let Samples { iters, times } = find(results.path(), "sample.json")?;
        let facts: serde_json::Value = find(results.path(), "benchmark.json")?;
        Ok(Measurement {
            nanoseconds: times.iter().zip(iters).map(|(time, count)| time / count).collect(),
            bytes: facts["throughput"]["Bytes"].as_u64(),
        })
    }

    fn run(&self, arguments: &[&str], results: &Home) -> Result<String> {
        let mut command = Command::new(std::path::absolute(&self.0)?);
        command.arg("--bench").args(arguments).env("CRITERION_HOME", results.path());
        let output = command.stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot run {}", self.0.display()))?;
        ensure!(
            output.status.success(),
            "{command:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// Criterion keeps it some folders down, whose names are its own affair.
fn find<T: DeserializeOwned>(results: &Path, name: &str) -> Result<T> {
    let file = glob::glob(&format!("{}/**/new/{name}", results.display()))?.next();
    let file = file.with_context(|| format!("criterion wrote no {name}"))??;
    Ok(serde_json::from_slice(&std::fs::read(file)?)?)
}
