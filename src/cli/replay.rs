use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use sessmux_core::Caller;
use sessmux_inventory::Config;
use sessmux_tui::replay::{self, Cast};
use sessmux_vt::Size;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::client::terminal::{self, Lent};
use crate::signals::Endings;
use crate::{fleet, headless, report};

#[derive(clap::Args)]
pub(super) struct Replay {
    /// A recording in asciicast v2 or v3
    #[arg(value_name = "FILE.cast")]
    file: PathBuf,
    /// Play this many times as fast
    #[arg(short, long, value_name = "N", default_value_t = 1.0, value_parser = speed)]
    speed: f64,
    /// Cut pauses to this many seconds [default: what the recording says]
    #[arg(short, long, value_name = "S", value_parser = fleet::seconds)]
    idle_limit: Option<Duration>,
    /// Start paused
    #[arg(short, long)]
    paused: bool,
    /// Print it as plain text at once, as is done without a terminal
    #[arg(long)]
    text: bool,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.trim_end_matches('x').parse().ok();
    speed.filter(|it| (0.01..=1000.0).contains(it)).ok_or("give a number from 0.01 to 1000")
}

impl Replay {
    pub(super) fn run(self, caller: &Caller) -> Result<ExitCode> {
        let size = terminal::size().filter(|_| io::stdout().is_terminal() && !self.text);
        headless::run(async {
            let mut cast = Cast::open(&self.file, self.idle_limit).await?;
            let status = match size {
                Some(size) => self.play(&mut cast, size, &looks(caller)).await?,
                None => print(&mut cast).await.map(|()| ExitCode::SUCCESS)?,
            };
            report::warnings(cast.warning().as_slice());
            Ok(status)
        })
    }

    async fn play(&self, cast: &mut Cast, size: Size, config: &Config) -> Result<ExitCode> {
        let mut resized = signal(SignalKind::window_change())?;
        let mut endings = Endings::in_raw_mode();
        let (sizes, size) = watch::channel(size);
        let follow = async {
            while resized.recv().await.is_some() {
                terminal::size().map(|size| sizes.send(size));
            }
        };
        let mut options = replay::Options::default();
        (options.speed, options.paused) = (self.speed, self.paused);
        let (terminal, _lent) = (terminal::open()?, Lent::new()?);
        tokio::select! {
            played = replay::play(cast, options, terminal, size, config) => played?,
            status = endings.next() => return Ok(status),
            () = follow => {}
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Only colours come from the config, so a mistake in it stops nothing.
fn looks(caller: &Caller) -> Config {
    caller.load_config().unwrap_or_else(|error| {
        report::warnings(&[error.to_string()]);
        Config::default()
    })
}

async fn print(cast: &mut Cast) -> io::Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout());
    let written = replay::transcribe(cast, |text| stdout.write_all(text.as_bytes())).await;
    match stdout.flush().and(written) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
