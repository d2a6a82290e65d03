//! The hello, the frames and a client's environment, from a peer that sends anything. Each message
//! that is accepted travels back unchanged.

#![no_main]
#![allow(dead_code, reason = "the included file serves its own crate too")]

#[path = "../../../src/socket/channel.rs"]
mod channel;

/// The real messages are derived by serde, and would bring in all of core.
mod message {
    pub(super) const PROTOCOL: u32 = 1;
}

use std::io;
use std::sync::LazyLock;

use channel::Channel;
use sessmux_secrets::Environment;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    RUNTIME.block_on(async {
        let (messages, sent) = converse(input, usize::MAX).await;
        assert_eq!(converse(input, 1 + input.len() / 7).await.0, messages);
        assert_eq!(converse(&sent, usize::MAX).await.0, messages);
    });
});

/// Sends `input` to a server that echoes. Gives the messages that it understood, and all it sent.
async fn converse(input: &[u8], piece_length: usize) -> (Vec<Environment>, Vec<u8>) {
    let (server, mut client) = UnixStream::pair().unwrap();
    let (mut reader, mut writer) = client.split();
    let (mut messages, mut sent) = (Vec::new(), Vec::new());
    let write = async {
        for piece in input.chunks(piece_length) {
            writer.write_all(piece).await?;
            tokio::task::yield_now().await;
        }
        writer.shutdown().await
    };
    // The server always ends with an error, and may hang up on the other two.
    _ = tokio::join!(echo(server, &mut messages), write, reader.read_to_end(&mut sent));
    (messages, sent)
}

async fn echo(stream: UnixStream, messages: &mut Vec<Environment>) -> io::Result<()> {
    let mut channel = Channel::new(stream)?;
    channel.greet().await?;
    loop {
        channel.readable().await;
        let message = channel.receive().await?;
        channel.send(&message).await?;
        messages.push(message);
    }
}
