//! Serving one client.

use std::io;

use sessmux_core::{Error, Mux, Reply};

use super::follow::follow;
use super::terminal;
use crate::socket::{Channel, FromServer, Hello, Request};

pub(super) struct Served {
    pub(super) ends_server: bool,
    /// Held open, since `kill-server` waits for it to close.
    _channel: Channel,
}

pub(super) async fn serve(mux: Mux, mut channel: Channel) -> Served {
    let mut ends_server = false;
    if let Err(error) = converse(&mux, &mut channel, &mut ends_server).await {
        tracing::debug!("a client left early: {error}");
    }
    Served { ends_server, _channel: channel }
}

async fn converse(mux: &Mux, channel: &mut Channel, ends_server: &mut bool) -> io::Result<()> {
    let (ours, theirs) = (Hello::ours(), channel.greet().await?);
    if theirs.protocol != ours.protocol {
        return Ok(());
    }
    let Request { command, caller } = match channel.receive().await {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            let why = format!(
                "the running server is sessmux {}, and does not know this command of {}; it will after a restart",
                ours.version, theirs.version
            );
            return channel.send(&FromServer::Failed(Error::Failed(why))).await;
        }
        request => request?,
    };
    *ends_server = command.ends_server();
    let result = tokio::select! {
        biased;
        result = mux.run(command, &caller) => result,
        // What the user has interrupted must not be typed later, once its pane connects.
        () = channel.readable() => return Ok(()),
    };
    match result {
        Ok(Reply { attachment: Some(attachment), warnings, .. }) => {
            terminal::serve(channel, attachment, warnings).await
        }
        Ok(Reply { pastes: Some(pastes), warnings, is_partial, .. }) => {
            follow(channel, pastes, warnings, is_partial).await
        }
        Ok(Reply { output, warnings, is_partial, .. }) => {
            channel.send(&FromServer::Done { output, warnings, is_partial }).await
        }
        Err(error) => channel.send(&FromServer::Failed(error)).await,
    }
}
