//! Runs the command of a source. Its output may hold passwords, so it touches no file.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::Failure;
use crate::suspicion::looks_secret;
use crate::{Environment, shell};

pub(super) const OUTPUT_LIMIT: usize = 128 << 20;
/// How often a silent command is checked for its end.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };

/// Its output, and the last line of its errors.
pub(super) fn run(
    line: &str,
    folder: &Path,
    environment: &Environment,
    limit: Duration,
) -> Result<(String, Option<String>), Failure> {
    let mut child = shell::command("/bin/sh", line, environment)
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|cause| Failure {
            why: format!("its command cannot start: {cause}"),
            said: None,
        })?;
    let mut texts = [Vec::new(), Vec::new()];
    let status = collect(&mut child, &mut texts, limit).inspect_err(|_| shell::end(&mut child));
    let [output, errors] = texts.each_ref().map(|it| encoding_rs::UTF_8.decode(it).0);
    let said = errors.lines().map(str::trim).rfind(|it| !it.is_empty());
    let said =
        said.filter(|it| !looks_secret(it)).map(|it| it[..it.floor_char_boundary(200)].into());
    match status {
        Ok(status) if status.success() => Ok((output.into_owned(), said)),
        Ok(status) => Err(Failure { why: format!("its command failed with {status}"), said }),
        Err(cause) => Err(Failure { why: format!("its command {cause}"), said }),
    }
}

/// It does not wait for the pipes to close, since a daemon that the command starts may keep them.
fn collect(child: &mut Child, texts: &mut [Vec<u8>; 2], limit: Duration) -> io::Result<ExitStatus> {
    let (output, errors) = (child.stdout.take(), child.stderr.take());
    let mut pipes = [output.as_ref().map(AsFd::as_fd), errors.as_ref().map(AsFd::as_fd)];
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        let is_idle = match read_some(&mut pipes, texts) {
            Err(Errno::INTR) => false,
            other => other?,
        };
        match status {
            Some(status) if is_idle => return Ok(status),
            _ if texts.iter().any(|it| it.len() > OUTPUT_LIMIT) => {
                return Err(io::Error::other("printed over 128 MiB, which is the limit"));
            }
            _ if start.elapsed() > limit => {
                let limit = humantime::format_duration(limit);
                return Err(io::Error::other(format!("took over its `timeout` of {limit}")));
            }
            _ => {}
        }
    }
}

/// Gives whether a tick passed with nothing to read. A pipe that has closed is dropped.
fn read_some(pipes: &mut [Option<BorrowedFd>; 2], texts: &mut [Vec<u8>; 2]) -> Result<bool, Errno> {
    let mut polled = Vec::from_iter(
        pipes.iter().flatten().map(|&it| PollFd::from_borrowed_fd(it, PollFlags::IN)),
    );
    let count = poll(&mut polled, Some(&TICK))?;
    let open = pipes.iter_mut().zip(texts).filter(|(pipe, _)| pipe.is_some());
    for ((pipe, text), polled) in open.zip(&polled).filter(|(_, it)| !it.revents().is_empty()) {
        let mut buffer = [0; 1 << 16];
        match rustix::io::read(polled, &mut buffer)? {
            0 => *pipe = None,
            length => text.extend(&buffer[..length]),
        }
    }
    Ok(count == 0)
}
