//! sessmux beside its peers, whole program against whole program.
//!
//! `cargo bench --bench peers -- --help`

mod frames;
mod lab;
mod mux;
mod outer;
mod panes;
mod program;
mod report;
mod scripts;
mod ssh;
mod trials;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

use lab::{Lab, Sizes};
use program::{Name, Program};
use report::{Outcome, Report};
use trials::{Part, TRIALS, Trial};

/// Measures sessmux and the peers that are on PATH, and prints Markdown.
#[derive(Parser)]
#[command(name = "peers")]
struct Options {
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// Run just these programs
    #[arg(long, value_name = "PROGRAM,...", value_delimiter = ',')]
    only: Vec<Name>,
    /// Report the median of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Print JSON, with the figure of every run
    #[arg(long)]
    json: bool,
    /// The sessmux to measure [default: the one that cargo built]
    #[arg(long, value_name = "PATH")]
    sessmux: Option<PathBuf>,
    /// Use a tenth of each size, to check that everything runs
    #[arg(long)]
    small: bool,
    /// Be the program in the pane of the part `frames`.
    #[arg(long, hide = true)]
    draw_frames: Option<usize>,
    /// `cargo bench` passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = options.draw_frames.map_or_else(|| run(&options), frames::draw);
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("peers: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(options: &Options) -> Result<()> {
    sessmux_transport::raise_descriptor_limit();
    let _custody = sessmux_harness::Custody::take();
    let sessmux = options.sessmux.clone().unwrap_or(env!("CARGO_BIN_EXE_sessmux").into());
    ensure!(sessmux.is_file(), "{} is no file; give --sessmux a program", sessmux.display());
    let is_wanted = |name: &&Name| options.only.is_empty() || options.only.contains(name);
    let sizes = Sizes::new(if options.small { 10 } else { 1 });
    let mut report = Report::new(options.runs);
    for trial in TRIALS {
        if options.parts.is_empty() || options.parts.contains(&trial.part) {
            let names = trial.programs.iter().filter(is_wanted);
            let programs =
                Vec::from_iter(names.map(|name| (*name, Program::find(*name, &sessmux))));
            let outcomes = take_turns(trial, &programs, sizes, options.runs)?;
            report.add(trial, sizes, &programs, &outcomes);
        }
    }
    ensure!(!report.is_empty(), "none of the programs of --only has a share in those parts");
    print!("{}", if options.json { report.json() } else { report.markdown() });
    ensure!(!report.has_failures(), "some programs failed; the report says why");
    Ok(())
}

/// Each run goes through all programs and starts with another, so that a slow spell hits all.
fn take_turns(
    trial: &Trial,
    programs: &[(Name, Option<Program>)],
    sizes: Sizes,
    runs: u16,
) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::from_iter(programs.iter().map(|(_, program)| match program {
        Some(_) => Outcome::Measured(Vec::new()),
        None => Outcome::Missing,
    }));
    for run in 0..usize::from(runs) {
        for index in (0..programs.len()).map(|turn| (turn + run) % programs.len()) {
            let ((name, Some(program)), Outcome::Measured(runs)) =
                (&programs[index], &mut outcomes[index])
            else {
                continue;
            };
            let result = (trial.measure)(&Lab::new(program, sizes));
            lab::check_interrupt()?;
            let label = format!("{}: {name}, run {}", sizes.fill(trial.rows[0]), run + 1);
            match result {
                Ok(figures) => {
                    eprintln!("{label}: {figures:.3?}");
                    runs.push(figures);
                }
                Err(error) => {
                    eprintln!("{label}: {error:#}");
                    outcomes[index] = Outcome::Failed(format!("{error:#}"));
                }
            }
        }
    }
    Ok(outcomes)
}

/// The value below which `share` of them lie, by linear interpolation.
fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}
