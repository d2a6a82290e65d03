//! What a client does while the server draws on its terminal: pass on resizes, and wait.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::terminal::{self, Lent};
use crate::report;
use crate::socket::{Channel, FromClient, FromServer};

/// How long the server gets to stop drawing, once we are told to end.
const LEAVE_TIME: Duration = Duration::from_secs(2);

/// Returns nothing if the server is lost.
pub(super) async fn attach(mut channel: Channel) -> Result<Option<ExitCode>> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut endings = Endings::new()?;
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
            number = endings.next() => break Some(number),
        }
    };
    if let Some(number) = signalled {
        _ = channel.send(&FromClient::Leave).await;
        _ = tokio::time::timeout(LEAVE_TIME, channel.readable()).await;
        return Ok(Some(ExitCode::from(128 + number)));
    }
    let Ok(FromServer::Detached(outcome)) = channel.receive().await else { return Ok(None) };
    drop(lent);
    report::note(&format!("[{}]", outcome?));
    Ok(Some(ExitCode::SUCCESS))
}

/// The signals that would end or stop us with the terminal still raw.
struct Endings(Vec<(u8, Signal)>);

impl Endings {
    fn new() -> Result<Self> {
        let kinds = [
            SignalKind::hangup(),
            SignalKind::interrupt(),
            SignalKind::quit(),
            SignalKind::terminate(),
            SignalKind::from_raw(rustix::process::Signal::TSTP.as_raw()),
        ];
        let listen = |kind: SignalKind| Ok((kind.as_raw_value() as u8, signal(kind)?));
        kinds.into_iter().map(listen).collect::<Result<_>>().map(Self)
    }

    async fn next(&mut self) -> u8 {
        std::future::poll_fn(|context| {
            let mut signals = self.0.iter_mut();
            let arrived = signals.find_map(|(number, signal)| {
                signal.poll_recv(context).is_ready().then_some(*number)
            });
            arrived.map_or(std::task::Poll::Pending, std::task::Poll::Ready)
        })
        .await
    }
}
