//! The local shell behind a practice host.

use std::path::Path;

use bytes::{Buf, Bytes};
use russh::server::{Handle, Msg};
use russh::{Channel, ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Sig};
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use crate::{Ending, Error, Link, Program, Reader, Received, Writer, spawn};

/// Starts a shell that reads no rc file and keeps no history.
pub(super) async fn start(
    name: &str,
    size: Size,
    environment: &Environment,
) -> Result<Link, Error> {
    let mut environment = environment.clone();
    for variable in ["ENV", "BASH_ENV", "PROMPT_COMMAND", "PS0", "SHELLOPTS", "BASHOPTS"] {
        environment.remove(variable);
    }
    environment.set("SESSMUX_HOST", name);
    // Through the variable, so that the shell never takes a part of the name for code.
    environment.set("PS1", "${SESSMUX_HOST}$ ");
    environment.set("HISTFILE", "");
    environment.set("BASH_SILENCE_DEPRECATION_WARNING", "1");

    let places = ["/bin/bash", "/usr/local/bin/bash", "/run/current-system/sw/bin/bash"];
    let argv = match places.into_iter().find(|path| Path::new(path).exists()) {
        Some(bash) => vec![bash.into(), "--noprofile".into(), "--norc".into()],
        None => vec!["/bin/sh".into()],
    };
    spawn(&Program::command(argv), size, &environment).await
}

pub(super) fn size(columns: u32, rows: u32) -> Size {
    let narrow = |cells: u32| cells.try_into().unwrap_or(u16::MAX);
    Size::new(narrow(columns), narrow(rows))
}

/// Joins the shell to its channel until either ends.
pub(super) async fn bridge(link: Link, channel: Channel<Msg>, session: Handle) {
    let (requests, channel) = channel.split();
    let ending = tokio::select! {
        ending = send_output(link.reader, &channel) => ending,
        () = take_input(requests, link.writer) => Ending::Closed,
    };
    finish(ending, &channel, &session).await;
}

/// Tells how the program ended, and closes its channel.
pub(super) async fn finish(ending: Ending, channel: &ChannelWriteHalf<Msg>, session: &Handle) {
    // These fail only if the client has gone.
    match ending {
        Ending::Exited(status) => drop(channel.exit_status(status).await),
        Ending::Signalled(name) => {
            let (none, signal) = (String::new, Sig::Custom(name));
            let _ = session.exit_signal_request(channel.id(), signal, false, none(), none()).await;
        }
        Ending::Closed | Ending::Lost(_) => {}
    }
    let _ = channel.eof().await;
    let _ = channel.close().await;
}

async fn send_output(mut reader: Reader, channel: &ChannelWriteHalf<Msg>) -> Ending {
    loop {
        let data = match reader.read().await {
            Received::Data(data) => Bytes::copy_from_slice(data),
            Received::Ended(ending) => return ending,
        };
        if channel.data_bytes(data).await.is_err() {
            return Ending::Closed;
        }
    }
}

async fn take_input(mut requests: ChannelReadHalf, mut writer: Writer) {
    while let Some(request) = requests.wait().await {
        match request {
            ChannelMsg::Data { mut data } => {
                // After the shell's exit its input is dropped, while its last output still flows.
                while let Ok(count @ 1..) = writer.write(&data).await {
                    data.advance(count);
                }
            }
            ChannelMsg::WindowChange { col_width, row_height, .. } => {
                writer.resize(size(col_width, row_height)).await;
            }
            _ => {}
        }
    }
}
