//! The server: it owns the sessions, and lives until the last workspace closes.

mod connection;
mod daemon;
mod follow;
mod listener;
mod terminal;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use sessmux_core::Mux;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::socket::Place;
use connection::Served;
use listener::Listener;

/// How long a new server waits for the client that started it.
const FIRST_CLIENT: Duration = Duration::from_secs(10);
/// How long clients get to hear that the server ends.
const FAREWELL: Duration = Duration::from_secs(2);
/// How long an empty server takes clients while `after` commands run.
const LINGER: Duration = Duration::from_secs(60);

pub(crate) fn run(socket: PathBuf) -> Result<()> {
    daemon::leave_caller();
    sessmux_transport::raise_descriptor_limit();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers())
        .enable_all()
        .build()?;
    let served = runtime.block_on(async { tokio::spawn(serve(Place(socket))).await? });
    // A name lookup cannot be cancelled, and is not worth waiting for.
    runtime.shutdown_timeout(FAREWELL);
    sessmux_core::finish_logs();
    served.map(drop)
}

/// Two keep a flood from delaying an echo. Many more would mostly cost memory.
fn workers() -> usize {
    std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 8)
}

/// Returns the connection that asked for the end, which is to close last.
async fn serve(place: Place) -> Result<Option<Served>> {
    let path = place.0.clone();
    let listening =
        Listener::new(place).with_context(|| format!("cannot listen at {}", path.display()))?;
    let Some(mut listener) = listening else { return Ok(None) };
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let _survive_hangup = signal(SignalKind::hangup())?;
    daemon::log_to(listener.place().open_beside("log")?)?;

    let mux = Mux::new(path);
    mux.automate(sessmux_automation::Engine::default());
    mux.keep_layout().await;
    let mut is_killed = false;
    let (mut events, mut connections, mut last) = (mux.events(), JoinSet::new(), None);
    if let Ok(channel) = timeout(FIRST_CLIENT, listener.accept()).await {
        connections.spawn(connection::serve(mux.clone(), channel));
    }
    while last.is_none() && !is_killed {
        let is_unused = connections.is_empty() && mux.is_empty();
        tokio::select! {
            biased;
            // It stays for `after`, so that the next connection's `before` waits for that.
            _ = timeout(LINGER, sessmux_transport::hooks_idle()), if is_unused => break,
            // At a shutdown, the end of the last pane must not pass for the user's doing.
            _ = terminate.recv() => is_killed = true,
            _ = interrupt.recv() => is_killed = true,
            channel = listener.accept() => drop(connections.spawn(connection::serve(mux.clone(), channel))),
            Some(served) = connections.join_next() => last = served.ok().filter(|served| served.ends_server),
            _ = events.next() => {}
        }
    }
    match is_killed {
        true => mux.leave_layout().await,
        false => mux.forget_layout().await,
    }
    mux.close();
    _ = timeout(FAREWELL, async { while connections.join_next().await.is_some() {} }).await;
    // `after` may take longer than a client would wait for the next server.
    drop(listener);
    if let Err(error) = sessmux_transport::finish_hooks().await {
        tracing::warn!("{error}");
    }
    Ok(last)
}
