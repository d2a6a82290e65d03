//! A running script, whatever carries it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use bytes::{Buf, Bytes};
use sessmux_secrets::Environment;
use sessmux_transport::{
    CommandInput, Execution, Program, Reader, Received, Remote, Stream, Writer, spawn,
};
use sessmux_vt::Size;
use tokio::time::timeout;

const SIZE: Size = Size { columns: 80, rows: 24 };
/// Nothing is sent before this has come, so no data can reach a shell or a device's console. The
/// script spells it in two parts, or a host that quotes the command would pass too.
const READY: &[u8] = b"sessmux-ready";
const STARTUP: Duration = Duration::from_secs(30);
/// How much of what a host says is kept for an error.
const QUOTED: usize = 300;

pub(super) struct Pipe {
    input: Input,
    output: Output,
    /// The start of its standard error.
    complaint: Vec<u8>,
}

enum Input {
    Command(CommandInput),
    Pty(Writer),
}

enum Output {
    Command(Execution),
    Pty(Reader),
}

/// A line that any login shell hands to `sh`, as long as `script` has no `'`, `!` or line break.
pub(super) fn command(script: &str, has_pty: bool) -> String {
    let raw = if has_pty { "stty raw -echo -iexten && " } else { "" };
    format!("exec sh -c '{raw}printf %s-%s sessmux ready && {script}'")
}

impl Pipe {
    pub(super) async fn remote(remote: &Remote, script: &str, has_pty: bool) -> Result<Self> {
        let started =
            remote.clone().exec(&command(script, has_pty), has_pty.then_some(SIZE)).await?;
        Self::of(started).await.with_context(|| {
            format!("{}: this needs an account with sh and the POSIX tools", remote.host().name)
        })
    }

    /// For a started [`command`].
    pub(super) async fn of((output, input): (Execution, CommandInput)) -> Result<Self> {
        Self::ready(Input::Command(input), Output::Command(output)).await
    }

    pub(super) async fn bare_pty(script: &str, environment: &Environment) -> Result<Self> {
        let argv = vec!["/bin/sh".into(), "-c".into(), command(script, true)];
        let link = spawn(&Program::command(argv), SIZE, environment).await?;
        Self::ready(Input::Pty(link.writer), Output::Pty(link.reader)).await.context("a local pty")
    }

    async fn ready(input: Input, mut output: Output) -> Result<Self> {
        let (mut said, mut complaint) = (Vec::new(), Vec::new());
        // A login script may print first.
        let wait = async {
            while !said.ends_with(READY) {
                said.drain(..said.len().saturating_sub(QUOTED));
                output.read(&mut complaint, |data| said.extend(data)).await?;
            }
            Ok(())
        };
        let late = || anyhow!("the command did not start in {STARTUP:?}");
        match timeout(STARTUP, wait).await.unwrap_or_else(|_| Err(late())) {
            Ok(()) => Ok(Self { input, output, complaint: Vec::new() }),
            Err(error) if said.is_empty() => Err(error),
            Err(error) => Err(anyhow!("{error}, after printing \"{}\"", quote(&said))),
        }
    }

    pub(super) fn process_id(&self) -> Option<u32> {
        match &self.output {
            Output::Command(execution) => execution.process_id(),
            Output::Pty(_) => None,
        }
    }

    /// The time to send `request` and to get a reply of `length` bytes.
    pub(super) async fn exchange(&mut self, request: Vec<Bytes>, length: u64) -> Result<Duration> {
        self.exchange_watched(request, length, &AtomicU64::new(0)).await
    }

    /// The same, counting the reply in `arrived`, which starts at 0.
    pub(super) async fn exchange_watched(
        &mut self,
        request: Vec<Bytes>,
        length: u64,
        arrived: &AtomicU64,
    ) -> Result<Duration> {
        let Self { input, output, complaint } = self;
        let began = Instant::now();
        let send = async {
            // If this fails, the output says why.
            _ = input.write(request).await;
            anyhow::Ok(())
        };
        let receive = async {
            let add = |data: &[u8]| _ = arrived.fetch_add(data.len() as u64, Ordering::Relaxed);
            while arrived.load(Ordering::Relaxed) < length {
                output.read(complaint, add).await?;
            }
            let count = arrived.load(Ordering::Relaxed);
            ensure!(
                count == length,
                "{count} bytes came for {length}, so something alters the data"
            );
            Ok(began.elapsed())
        };
        Ok(tokio::try_join!(send, receive)?.1)
    }

    pub(super) async fn close(self) {
        if let (Output::Command(execution), Input::Command(input)) = (self.output, self.input) {
            execution.close(Some(input)).await;
        }
    }
}

impl Input {
    async fn write(&mut self, pieces: Vec<Bytes>) -> Result<()> {
        for mut piece in pieces {
            match self {
                Self::Command(input) => input.write(piece).await?,
                Self::Pty(writer) => {
                    while !piece.is_empty() {
                        piece.advance(writer.write(&piece).await?);
                    }
                }
            }
        }
        Ok(())
    }
}

impl Output {
    async fn read(&mut self, complaint: &mut Vec<u8>, take: impl FnOnce(&[u8])) -> Result<()> {
        let ending = match self {
            Self::Command(execution) => match execution.read().await {
                Ok((Stream::Stdout, data)) => {
                    take(&data);
                    return Ok(());
                }
                Ok((Stream::Stderr, data)) => {
                    complaint.extend(data.iter().take(QUOTED - complaint.len()));
                    return Ok(());
                }
                Err(ending) => ending,
            },
            Self::Pty(reader) => match reader.read().await {
                Received::Data(data) => {
                    take(data);
                    return Ok(());
                }
                Received::Ended(ending) => ending,
            },
        };
        Err(match quote(complaint).as_str() {
            "" => anyhow!("the command ended early ({ending})"),
            said => anyhow!("the command ended early ({ending}) and said \"{said}\""),
        })
    }
}

fn quote(said: &[u8]) -> String {
    let text = String::from_utf8_lossy(&said[..said.len().min(QUOTED)]);
    Vec::from_iter(text.split_whitespace()).join(" ").replace(char::is_control, "?")
}
