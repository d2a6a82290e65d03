//! A link, as a test talks to it.

use bytes::{Buf, Bytes};
use sessmux_harness::DEADLINE;
use sessmux_transport::{Ending, Link, Reader, Received, Writer};
use sessmux_vt::Size;

pub(crate) const SIZE: Size = Size { columns: 80, rows: 24 };

pub(crate) struct Session {
    pub(crate) reader: Reader,
    pub(crate) writer: Writer,
    unseen: Vec<u8>,
}

impl Session {
    pub(crate) fn new(Link { reader, writer, .. }: Link) -> Self {
        Self { reader, writer, unseen: Vec::new() }
    }

    pub(crate) async fn send(&mut self, text: &str) {
        write_all(&mut self.writer, Bytes::copy_from_slice(text.as_bytes())).await;
    }

    /// Reads up to and including `text`, and gives what came before it.
    pub(crate) async fn expect(&mut self, text: &str) -> String {
        let mut searched = 0;
        loop {
            let found = self.unseen[searched..]
                .windows(text.len())
                .position(|part| part == text.as_bytes());
            if let Some(at) = found.map(|at| searched + at) {
                let before = String::from_utf8_lossy(&self.unseen[..at]).into_owned();
                self.unseen.drain(..at + text.len());
                return before;
            }
            searched = self.unseen.len().saturating_sub(text.len());
            match tokio::time::timeout(DEADLINE, self.reader.read()).await {
                Ok(Received::Data(data)) => self.unseen.extend(data),
                other => {
                    let tail = &self.unseen[self.unseen.len().saturating_sub(500)..];
                    panic!(
                        "{other:?} instead of {text:?}, after {:?}",
                        String::from_utf8_lossy(tail)
                    )
                }
            }
        }
    }

    /// Shows that a shell is listening.
    pub(crate) async fn works(&mut self) {
        self.send("echo $((6 * 7))!\n").await;
        self.expect("42!").await;
    }

    /// The rest of the output, and the ending.
    pub(crate) async fn finish(&mut self) -> (String, Ending) {
        loop {
            match soon(self.reader.read()).await {
                Received::Data(data) => {
                    assert!((1..=64 * 1024).contains(&data.len()));
                    self.unseen.extend(data);
                }
                Received::Ended(ending) => {
                    return (String::from_utf8_lossy(&self.unseen).into(), ending);
                }
            }
        }
    }
}

pub(crate) async fn write_all(writer: &mut Writer, mut data: Bytes) {
    while !data.is_empty() {
        data.advance(soon(writer.write(&data)).await.unwrap());
    }
}

pub(crate) async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.expect("it happens before the deadline")
}

/// Polls while the runtime goes on with its tasks.
pub(crate) async fn until(mut done: impl FnMut() -> bool) {
    soon(async {
        while !done() {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
    })
    .await;
}

/// A zombie still exists.
pub(crate) fn exists(pid: &str) -> bool {
    let pid = rustix::process::Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
    rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH)
}
