//! The server's side of a command that reports its progress.

use std::io;
use std::time::Duration;

use sessmux_core::{Error, Pastes};

use crate::socket::{Channel, FromServer};

const PERIOD: Duration = Duration::from_millis(200);

/// The pastes stop if the client says anything, or goes away.
pub(super) async fn follow(
    channel: &mut Channel,
    pastes: Pastes,
    warnings: Vec<String>,
    is_partial: bool,
) -> io::Result<()> {
    let mut told = None;
    let report = loop {
        tokio::select! {
            biased;
            report = pastes.report() => break report,
            () = channel.readable() => {}
            () = tokio::time::sleep(PERIOD) => {
                let Some(progress) = pastes.progress().filter(|it| told != Some(*it)) else { continue };
                told = Some(progress);
                if channel.send(&FromServer::Pasting(progress)).await.is_ok() {
                    continue;
                }
            }
        }
        pastes.stop();
        break pastes.report().await;
    };
    let last = match report {
        Ok(output) => FromServer::Done { output, warnings, is_partial },
        Err(error) => {
            let lines = Vec::from_iter([error.to_string()].into_iter().chain(warnings));
            FromServer::Failed(Error::Failed(lines.join("\n")))
        }
    };
    channel.send(&last).await
}
