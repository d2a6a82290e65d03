//! Many mixed sessions under abuse: all input must arrive, and the server must not grow.
//!
//! `cargo bench --bench soak -- --help`

mod host;
mod lab;
mod operator;
mod sink;
mod tally;
mod vitals;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use sessmux_harness::Custody;

use lab::Lab;
use operator::Operator;
use sink::Tamper;
use vitals::Vitals;

/// Hosts in each workspace. A broadcast to more than 32 takes a path of its own.
const CLUSTER: usize = 40;
/// For connecting and for the end. After that, every process is killed.
const OVERTIME: Duration = Duration::from_secs(600);

/// Abuses a server, and exits with 1 if input goes astray or the server grows.
#[derive(Parser)]
#[command(name = "soak")]
struct Options {
    /// How long, once all sessions are connected
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    minutes: u16,
    /// How many panes
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(8..=1000))]
    sessions: u16,
    /// Decides the actions and their order in each workspace [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The sessmux to soak [default: the one that cargo built]
    #[arg(long, value_name = "PATH")]
    sessmux: Option<PathBuf>,
    /// Stage a fault, to see that the soak fails
    #[arg(long, value_name = "FAULT")]
    tamper: Option<Tamper>,
    /// `cargo bench` passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    // The harness panics when it gives up waiting.
    let result = std::panic::catch_unwind(|| run(&options));
    match result.unwrap_or_else(|_| Err(anyhow!("see above"))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("soak: failed: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let Options { minutes, sessions, tamper, .. } = *options;
    let program = options.sessmux.clone().unwrap_or(env!("CARGO_BIN_EXE_sessmux").into());
    ensure!(program.is_file(), "{} is no file; give --sessmux a program", program.display());
    let (seed, length) =
        (options.seed.unwrap_or_else(rand::random), Duration::from_mins(minutes.into()));
    println!("{sessions} sessions for {minutes} min, seed {seed}");
    sessmux_transport::raise_descriptor_limit();
    let _custody = Custody::take();
    thread::spawn(move || {
        thread::sleep(length + OVERTIME);
        Custody::interrupt();
    });

    let lab = Lab::new(program.canonicalize()?, tamper);
    let (sessions, clusters) = (usize::from(sessions), usize::from(sessions).div_ceil(CLUSTER));
    let share = |index: usize| index * sessions / clusters..(index + 1) * sessions / clusters;
    let open = |index| Operator::open(&lab, index, share(index), seed);
    let mut operators = (0..clusters).map(open).collect::<Result<Vec<_>>>()?;

    let mut vitals = Vitals::of(lab.server()?, length);
    let result = abuse(&mut operators, &mut vitals, length);
    println!("\n{vitals}\n{}", lab.tally);
    result.with_context(|| format!("the server's log is {:?}", lab.log()))?;
    vitals.judge()?;
    lab.run(&["kill-server"])?;
    operators.iter().try_for_each(Operator::see_all_end)?;
    ensure!(!lab.log().contains("ERROR"), "the server has logged an error:\n{}", lab.log());
    println!("passed: all input arrived as sent, and the server stayed flat");
    Ok(())
}

/// Has all operators work at once, until the time is up or one of them fails.
fn abuse(operators: &mut [Operator], vitals: &mut Vitals, length: Duration) -> Result<()> {
    let (until, is_over) = (Instant::now() + length, &AtomicBool::new(false));
    thread::scope(|scope| {
        let work = |operator: &mut Operator| {
            while !is_over.load(Ordering::Relaxed) {
                operator.act()?;
            }
            operator.finish()
        };
        let threads = Vec::from_iter(operators.iter_mut().map(|it| scope.spawn(move || work(it))));
        let mut sampled = Ok(());
        while Instant::now() < until
            && sampled.is_ok()
            && !threads.iter().any(|it| it.is_finished())
        {
            sampled = vitals.sample();
        }
        is_over.store(true, Ordering::Relaxed);
        let results = threads.into_iter().map(|it| it.join().unwrap_or(Err(anyhow!("see above"))));
        Vec::from_iter(results).into_iter().chain([sampled]).collect()
    })
}
