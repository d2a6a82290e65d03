//! Text for a program that must be in neither its arguments nor its terminal.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use tokio::net::unix::pipe;

use super::Process;
use crate::Error;

/// Any pipe holds this much, so writing never waits for the program.
const LIMIT: usize = 4096;

/// A descriptor that already holds the text.
pub(crate) struct Feed {
    pub(super) reader: OwnedFd,
    /// If it is the standard input: the end for what is typed later.
    pub(super) writer: Option<PipeWriter>,
}

impl Feed {
    /// The start of the standard input. Lines typed on the terminal follow it.
    pub(crate) fn input(text: &[&str]) -> Result<Self, Error> {
        if text.iter().map(|piece| piece.len()).sum::<usize>() > LIMIT {
            return Err(Error::other(format!("the password and settings are over {LIMIT} bytes")));
        }
        let fill = || {
            let (reader, mut writer) = io::pipe()?;
            text.iter().try_for_each(|piece| writer.write_all(piece.as_bytes()))?;
            Ok(Self { reader: reader.into(), writer: Some(writer) })
        };
        fill().map_err(|cause: io::Error| Error::other(format!("cannot make a pipe: {cause}")))
    }

    /// One more descriptor, and its number.
    pub(crate) fn aside(text: &[&str]) -> Result<(Self, RawFd), Error> {
        let reader = Self::input(text)?.reader;
        let number = reader.as_raw_fd();
        Ok((Self { reader, writer: None }, number))
    }

    /// As [`aside`](Self::aside), for a program that seeks in it.
    #[cfg(target_os = "linux")]
    pub(crate) fn in_memory(text: &[&str]) -> io::Result<(Self, RawFd)> {
        let mut file =
            File::from(rustix::fs::memfd_create("feed", rustix::fs::MemfdFlags::CLOEXEC)?);
        text.iter().try_for_each(|piece| file.write_all(piece.as_bytes()))?;
        let number = file.as_raw_fd();
        Ok((Self { reader: file.into(), writer: None }, number))
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn in_memory(_: &[&str]) -> io::Result<(Self, RawFd)> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Passes typed lines on, so that the program's questions can still be answered.
pub(super) fn relay(terminal: File, input: PipeWriter, mut process: Process) -> io::Result<()> {
    let mut terminal = pipe::Receiver::from_file_unchecked(terminal)?;
    let mut input = pipe::Sender::from_owned_fd(input.into())?;
    tokio::spawn(async move {
        tokio::select! {
            _ = tokio::io::copy(&mut terminal, &mut input) => {}
            () = process.exited() => {}
        }
    });
    Ok(())
}
