//! What a client does while the server draws on its terminal: pass on resizes, and wait.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use super::terminal::{self, Lent};
use crate::report;
use crate::signals::Endings;
use crate::socket::{Channel, FromClient, FromServer};

/// How long the server gets to stop drawing, once we are told to end.
const LEAVE_TIME: Duration = Duration::from_secs(2);

/// Returns nothing if the server is lost.
pub(super) async fn attach(mut channel: Channel) -> Result<Option<ExitCode>> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut endings = Endings::in_raw_mode();
    // The server notes the terminal's settings first, to put them back if we are killed.
    channel.send_descriptor(terminal::open()?.as_fd()).await?;
    let Ok(FromServer::Attach) = channel.receive().await else { return Ok(None) };
    let lent = Lent::new()?;
    let signalled = loop {
        if let Some(size) = terminal::size() {
            _ = channel.send(&FromClient::Size { columns: size.columns, rows: size.rows }).await;
        }
        tokio::select! {
            () = channel.readable() => break None,
            _ = resized.recv() => {}
            status = endings.next() => break Some(status),
        }
    };
    if signalled.is_some() {
        _ = channel.send(&FromClient::Leave).await;
        _ = tokio::time::timeout(LEAVE_TIME, channel.readable()).await;
        return Ok(signalled);
    }
    let Ok(FromServer::Detached(outcome)) = channel.receive().await else { return Ok(None) };
    drop(lent);
    report::note(&format!("[{}]", outcome?));
    Ok(Some(ExitCode::SUCCESS))
}
