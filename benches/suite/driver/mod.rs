//! Running builds of this suite in short passes, to record or compare them.

mod build;
mod compare;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use build::Build;

#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    job: Job,
    /// Run only the benchmarks that this regular expression matches
    #[arg(long, global = true, value_name = "REGEX", default_value = ".")]
    filter: String,
    /// `cargo bench` passes this.
    #[arg(long = "bench", global = true, hide = true)]
    _bench: bool,
}

#[derive(Subcommand)]
enum Job {
    /// Measure each benchmark briefly, and write JSON to FILE
    Report { file: PathBuf },
    /// Exit with 1 if a benchmark is slower in the build NEW of the suite than in OLD
    Compare {
        old: PathBuf,
        new: PathBuf,
        /// Allow it to be this much slower
        #[arg(long, value_name = "PERCENT", default_value_t = 10)]
        tolerance: u16,
    },
}

pub(crate) fn main() -> ExitCode {
    let Options { job, filter, .. } = Options::parse();
    let passed = match job {
        Job::Report { file } => report::write(&file, &filter).map(|()| true),
        Job::Compare { old, new, tolerance } => {
            compare::passes([Build(old), Build(new)], &filter, tolerance)
        }
    };
    passed.map(|passed| ExitCode::from(u8::from(!passed))).unwrap_or_else(|error| {
        eprintln!("suite: {error:#}");
        ExitCode::from(2)
    })
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// Nanoseconds, in a unit that suits them.
fn readable(nanoseconds: f64) -> String {
    format!("{:.2?}", std::time::Duration::from_secs_f64(nanoseconds / 1e9))
}
