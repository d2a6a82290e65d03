//! A command of the built-in server that has pipes and no pty.

use std::io;

use russh::server::{Handle, Msg};
use russh::{Channel, ChannelMsg, ChannelReadHalf};
use sessmux_secrets::Environment;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin};

use super::shell::finish;
use crate::Ending;
use crate::local::{self, piped, read_pipe};

const STDERR: u32 = 1;

pub(super) fn start(line: &str, environment: &Environment) -> io::Result<Child> {
    piped("/bin/sh", environment).args(["-c", line]).kill_on_drop(true).spawn()
}

/// Joins the command to its channel until either ends.
pub(super) async fn bridge(mut child: Child, channel: Channel<Msg>, session: Handle) {
    let (requests, channel) = channel.split();
    let input = child.stdin.take();
    let send_output = async {
        loop {
            let sent = tokio::select! {
                Some(data) = read_pipe(&mut child.stdout) => channel.data_bytes(data).await,
                Some(data) = read_pipe(&mut child.stderr) => {
                    channel.extended_data_bytes(STDERR, data).await
                }
                else => return child.wait().await.map_or(Ending::Closed, local::ending),
            };
            if sent.is_err() {
                return Ending::Closed;
            }
        }
    };
    let ending = tokio::select! {
        ending = send_output => ending,
        () = take_input(requests, input) => Ending::Closed,
    };
    finish(ending, &channel, &session).await;
}

async fn take_input(mut requests: ChannelReadHalf, mut input: Option<ChildStdin>) {
    while let Some(request) = requests.wait().await {
        match (request, &mut input) {
            // What the command no longer reads is dropped, while its output still flows.
            (ChannelMsg::Data { data }, Some(pipe)) => _ = pipe.write_all(&data).await,
            (ChannelMsg::Eof, _) => input = None,
            _ => {}
        }
    }
}
