//! Borrowing a client's terminal.

use std::io;
use std::os::fd::OwnedFd;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use rustix::io::Errno;
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};
use sessmux_core::{Attachment, Error};
use sessmux_tui::Exit;
use sessmux_vt::Size;
use tokio::sync::watch;

use crate::socket::{Channel, FromClient, FromServer};

/// Any later, and resetting the modes might disturb the next program on that terminal.
const RESTORE_TIME: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(2);

pub(super) async fn serve(
    channel: &mut Channel,
    attachment: Attachment,
    warnings: Vec<String>,
) -> io::Result<()> {
    channel.send(&FromServer::Attach).await?;
    let terminal = channel.receive_descriptor().await?;
    let before = tcgetattr(&terminal)?;
    channel.send(&FromServer::Attach).await?;
    let FromClient::Size { columns, rows } = channel.receive().await? else { return Ok(()) };
    let raw = tcgetattr(&terminal)?.local_modes;
    let (resize, size) = watch::channel(Size::new(columns, rows));
    let attached = sessmux_tui::attach(attachment, terminal.try_clone()?, size, warnings);
    let exit = tokio::select! {
        exit = AssertUnwindSafe(attached).catch_unwind() => exit.unwrap_or_else(|_| Err(bug())),
        left = follow(channel, &resize) => {
            if left.is_err() {
                restore(&terminal, &before, raw).await;
            }
            return left;
        }
    };
    if exit.is_err() {
        restore(&terminal, &before, raw).await;
    }
    channel.send(&FromServer::Detached(describe(exit))).await
}

fn bug() -> io::Error {
    io::Error::other("a bug in sessmux; please report it with the server's log")
}

/// Passes sizes on until the client leaves.
async fn follow(channel: &mut Channel, resize: &watch::Sender<Size>) -> io::Result<()> {
    while let FromClient::Size { columns, rows } = channel.receive().await? {
        resize.send_replace(Size::new(columns, rows));
    }
    Ok(())
}

/// Cleans up for a client that was killed or stopped. Its shell may have set the terminal up already.
async fn restore(terminal: &OwnedFd, before: &Termios, raw: LocalModes) {
    if tcgetattr(terminal).is_ok_and(|now| now.local_modes == raw) {
        _ = tcsetattr(terminal, OptionalActions::Now, before);
    }
    let (mut unsent, until) = (sessmux_tui::restore(), Instant::now() + RESTORE_TIME);
    while !unsent.is_empty() && Instant::now() < until {
        match rustix::io::write(terminal, &unsent) {
            Ok(count) => _ = unsent.drain(..count),
            // It is full, or the shell is in the middle of writing that the client was killed.
            Err(Errno::AGAIN | Errno::INTR) => tokio::time::sleep(RETRY).await,
            Err(_) => return,
        }
    }
}

fn describe(exit: io::Result<Exit>) -> Result<String, Error> {
    match exit {
        Ok(Exit::Detached(workspace)) => Ok(format!("detached from {workspace}")),
        Ok(Exit::Loop) => Err(Error::Failed(
            "this terminal is inside that workspace, which cannot show itself".into(),
        )),
        Ok(_) => Ok("workspace closed".into()),
        Err(error) => {
            Err(Error::Failed(format!("lost the terminal: {error}; the workspace is still there")))
        }
    }
}
