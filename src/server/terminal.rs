//! Borrowing a client's terminal.

use std::io;
use std::os::fd::OwnedFd;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};
use sessmux_core::{Attachment, Error};
use sessmux_tui::Exit;
use sessmux_vt::Size;
use tokio::sync::watch;

use crate::socket::{Channel, FromClient, FromServer};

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
        left = follow(channel, &resize) => return left.inspect_err(|_| restore(&terminal, &before, raw)),
    };
    if exit.is_err() {
        restore(&terminal, &before, raw);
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
fn restore(terminal: &OwnedFd, before: &Termios, raw: LocalModes) {
    if tcgetattr(terminal).is_ok_and(|now| now.local_modes == raw) {
        _ = tcsetattr(terminal, OptionalActions::Now, before);
    }
    _ = rustix::io::write(terminal, &sessmux_tui::restore());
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
