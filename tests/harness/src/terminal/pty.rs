//! A program on a pty with no emulator behind it, for measurements.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::program::Program;

/// The caller reads it, so reading costs no more than the system calls.
///
/// Dropping it hangs up and kills the program. A daemon that the program started lives on.
pub struct Pty {
    master: File,
    program: Program,
    buffer: Vec<u8>,
}

impl Pty {
    /// Like [`Terminal::spawn`](super::Terminal::spawn).
    #[track_caller]
    pub fn spawn(
        argv: &[impl AsRef<OsStr>],
        env: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
        folder: &Path,
        columns: u16,
        rows: u16,
    ) -> Self {
        let (program, master) = Program::start(super::command(argv, env, folder), columns, rows);
        Self { master: master.into(), program, buffer: vec![0; 64 << 10] }
    }

    /// Types `bytes`, and waits if the pty is full.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        (&self.master).write_all(bytes.as_ref()).expect("the pty is open");
    }

    /// One read, which is empty if nothing comes in time. `None` once the program has ended.
    pub fn read(&mut self, patience: Duration) -> Option<&[u8]> {
        let timeout = Timespec::try_from(patience).expect("it is short");
        if poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&timeout)) != Ok(1) {
            return self.program.status().is_none().then_some(&[]);
        }
        let count = self.master.read(&mut self.buffer).ok()?;
        Some(&self.buffer[..count])
    }
}
