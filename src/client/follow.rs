//! Waiting for the server's answer, and showing the progress that comes before it.

use std::io;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use sessmux_core::PasteProgress;

use crate::socket::{Channel, FromClient, FromServer};
use crate::{headless, report};

const BAR: &str = "{wide_bar} line {pos}/{len}  {eta} left  {msg}";
/// With no terminal to draw a bar on, a line is printed this often.
const PERIOD: Duration = Duration::from_secs(5);
/// How long the server gets to say where it has stopped.
const LEAVE_TIME: Duration = Duration::from_secs(2);

pub(super) enum Followed {
    Answered(FromServer),
    /// By a signal, with this status. Where the work has stopped is printed already.
    Interrupted(ExitCode),
}

pub(super) async fn follow(channel: &mut Channel) -> io::Result<Followed> {
    let (mut meter, mut interrupted) = (None, std::pin::pin!(headless::interrupted()));
    let status = loop {
        tokio::select! {
            status = &mut interrupted => break status,
            () = channel.readable() => match channel.receive().await? {
                FromServer::Pasting(progress) => meter.get_or_insert_with(Meter::new).show(progress),
                last => return Ok(Followed::Answered(last)),
            },
        }
    };
    _ = channel.send(&FromClient::Leave).await;
    let last = async {
        loop {
            match channel.receive().await {
                Ok(FromServer::Pasting(_)) => {}
                last => return last.ok(),
            }
        }
    };
    match tokio::time::timeout(LEAVE_TIME, last).await.ok().flatten() {
        Some(FromServer::Failed(error)) => report::note(&format!("sessmux: {error}")),
        Some(FromServer::Done { output, .. }) => report::note(output.trim_end()),
        _ => {}
    }
    Ok(Followed::Interrupted(status))
}

struct Meter {
    bar: ProgressBar,
    printed: Option<Instant>,
    _no_caret: Option<headless::NoCaret>,
}

impl Meter {
    fn new() -> Self {
        Self { bar: headless::progress(0, BAR), printed: None, _no_caret: headless::NoCaret::new() }
    }

    fn show(&mut self, progress: PasteProgress) {
        let PasteProgress { line, lines, panes, ended, failed, .. } = progress;
        let others = match (panes, failed) {
            (1, _) => String::new(),
            (_, 0) => format!("({ended} of {panes} panes done)"),
            _ => format!("({} of {panes} panes done, {failed} stopped)", ended - failed),
        };
        if !self.bar.is_hidden() {
            let is_first = self.bar.length() == Some(0);
            self.bar.set_length(lines as u64);
            self.bar.set_position(line as u64);
            self.bar.set_message(others);
            if is_first {
                // The lines before --from took no time.
                self.bar.reset_eta();
            }
        } else if self.printed.is_none_or(|last| last.elapsed() >= PERIOD) {
            self.printed = Some(Instant::now());
            report::note(format!("pasting: line {line}/{lines} {others}").trim_end());
        }
    }
}
