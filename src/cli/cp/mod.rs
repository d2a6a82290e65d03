//! `sessmux cp`.

mod operand;
mod plan;
mod run;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use sessmux_core::Caller;
use sessmux_transport::copy::{Copier, Event, Options};

use self::plan::Plan;
use self::run::Run;
use crate::{headless, report};

/// How long an interrupted copy may take to remove its temporary files.
const GRACE: Duration = Duration::from_secs(5);
const BAR: &str = "{wide_bar} {bytes}/{total_bytes}  {binary_bytes_per_sec}  {eta} left  {msg}";

#[derive(clap::Args)]
pub(super) struct Cp {
    /// What to copy: a local path, HOSTS:path or ssh://user@address:port/path
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<OsString>,
    /// Where to put it, in the same forms
    #[arg(value_name = "DST")]
    target: OsString,
    /// Copy folders too, following links
    #[arg(short, short_alias = 'R', long)]
    recursive: bool,
    /// Keep the sources' modes and times
    #[arg(short, long)]
    preserve: bool,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
    /// Work on this many hosts at once
    #[arg(long, value_name = "N", default_value = "32")]
    fanout: NonZeroUsize,
}

impl Cp {
    pub(super) fn run(self, caller: &Caller) -> Result<ExitCode> {
        let plan = Plan::new(caller, &self.sources, &self.target, &self.exclude)?;
        let mut options = Options::default();
        (options.recursive, options.preserve) = (self.recursive, self.preserve);
        headless::run(async {
            let has_failed = Arc::new(AtomicBool::new(false));
            let bar = headless::progress(0, BAR);
            let copier = Copier::new(options, listener(bar.clone(), has_failed.clone()));
            let run = Arc::new(Run::new(copier, caller, &plan, self.fanout.get()));
            let mut work = Box::pin(run.clone().all(plan));
            let status = tokio::select! {
                biased;
                status = headless::interrupted() => status,
                () = &mut work => return Ok(ExitCode::from(u8::from(has_failed.load(Relaxed)))),
            };
            run.copier.stop();
            let is_clean = tokio::time::timeout(GRACE, work).await.is_ok();
            bar.finish_and_clear();
            report::note(if is_clean {
                "sessmux: interrupted; unfinished files were removed"
            } else {
                "sessmux: interrupted; a host does not answer, so .sessmux-*.part files may be left"
            });
            Ok(status)
        })
    }
}

fn listener(bar: indicatif::ProgressBar, has_failed: Arc<AtomicBool>) -> impl Fn(Event) {
    let (found, finished) = (AtomicU64::new(0), AtomicU64::new(0));
    move |event| {
        match event {
            Event::Copied(bytes) => return bar.inc(bytes),
            Event::Found(bytes) => {
                found.fetch_add(1, Relaxed);
                bar.inc_length(bytes);
            }
            Event::Finished => _ = finished.fetch_add(1, Relaxed),
            Event::Failed(error) => {
                has_failed.store(true, Relaxed);
                report::note(&format!("sessmux: {error}"));
            }
            _ => {}
        }
        bar.set_message(format!("{}/{} files", finished.load(Relaxed), found.load(Relaxed)));
    }
}
