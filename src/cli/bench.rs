use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;
use sessmux_core::Caller;

use crate::bench::{self, BLOCK, Limits, Study};
use crate::{fleet, headless};

const LARGEST: u64 = 16 << 30;
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(clap::Subcommand)]
pub(super) enum Bench {
    /// The rate of each cipher that both ends have, up and down
    Ciphers {
        #[command(flatten)]
        common: Common,
        /// Only these, such as aes128-gcm,chacha20-poly1305
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        ciphers: Vec<String>,
        /// Measure the system's ssh too; it must get in without a question
        #[arg(long)]
        compare_openssh: bool,
    },
    /// The delay of an echo, idle and beside a transfer, against a bare pty
    Latency {
        #[command(flatten)]
        common: Common,
        /// The most keys in each repeat
        #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(5..=100_000))]
        samples: u32,
    },
    /// Which of cipher, compression, workload, route and channel matter
    Factorial {
        #[command(flatten)]
        common: Common,
        /// The two to compare [default: the one in use, and one of another kind]
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        ciphers: Vec<String>,
        /// The jump host to try [default: HOST, which then jumps to itself]
        #[arg(long, value_name = "JUMP", requires = "host")]
        via: Option<String>,
        /// Repeat the random order of an earlier run
        #[arg(long, value_name = "N")]
        seed: Option<u32>,
    },
    /// Total rate and fairness for 1 to N sessions, with one worker and with all
    Scale {
        #[command(flatten)]
        common: Common,
        /// The most sessions at once, each with a connection of its own
        #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=256))]
        sessions: u32,
    },
    #[command(hide = true)]
    Serve { folder: PathBuf },
}

#[derive(clap::Args)]
pub(super) struct Common {
    /// A name, user@address:port or ssh:// URL [default: the built-in server]
    host: Option<String>,
    /// About how long to measure, in seconds or as in 5m
    #[arg(long, value_name = "S", default_value = "20", value_parser = time)]
    time: Duration,
    /// The most payload in one repeat, in KiB, MiB or GiB [default: 32MiB; built-in, 128MiB]
    #[arg(long, value_parser = size)]
    size: Option<u64>,
    /// How often each figure is measured [default: 3; factorial, 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=100))]
    repeats: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(super) fn run(self, caller: &Caller) -> Result<ExitCode> {
        let (common, study) = match self {
            Self::Serve { folder } => return bench::serve(&folder, caller.environment()),
            Self::Ciphers { common, ciphers, compare_openssh } => {
                (common, Study::Ciphers { ciphers, compare_openssh })
            }
            Self::Latency { common, samples } => (common, Study::Latency { samples }),
            Self::Factorial { common, ciphers, via, seed } => {
                let via = via.map(|name| headless::one(caller, &name)).transpose()?.map(Into::into);
                (common, Study::Factorial { ciphers, via, seed: seed.unwrap_or_else(rand::random) })
            }
            Self::Scale { common, sessions } => (common, Study::Scale { sessions }),
        };
        study.check()?;
        let host = common.host.map(|name| headless::one(caller, &name)).transpose()?;
        let usual_repeats = if matches!(study, Study::Factorial { .. }) { 5 } else { 3 };
        let limits = Limits {
            time: common.time,
            size: common.size.unwrap_or(if host.is_some() { 32 << 20 } else { 128 << 20 }),
            repeats: common.repeats.unwrap_or(usual_repeats),
        };
        bench::run(caller, host, study, limits, common.json)
    }
}

fn time(text: &str) -> Result<Duration, &'static str> {
    Some(fleet::seconds(text)?).filter(|time| *time <= LONGEST).ok_or("give at most 24h")
}

/// `MB` is refused, since half of all users would mean the other unit by it.
fn size(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit: u64 = match unit.to_lowercase().as_str() {
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        _ => return Err("give a size in KiB, MiB or GiB, such as 64MiB"),
    };
    let bytes = number.trim().parse::<f64>().map(|number| (number * unit as f64) as u64);
    bytes.ok().filter(|it| (BLOCK..=LARGEST).contains(it)).ok_or("give a size from 32KiB to 16GiB")
}
