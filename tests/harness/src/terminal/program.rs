//! The program on a test terminal.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process_group};

/// It is killed, with its process group, when this is dropped.
pub(super) struct Program {
    child: Child,
    /// Held so that the master never reads a hang-up, and for the terminal's settings.
    pub(super) slave: OwnedFd,
}

impl Program {
    /// Also gives the master of its pty.
    #[track_caller]
    #[allow(unsafe_code)]
    pub(super) fn start(command: CommandBuilder, columns: u16, rows: u16) -> (Self, OwnedFd) {
        let size = PtySize { rows, cols: columns, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).expect("a pty is free");
        let descriptor = pair.master.as_raw_fd().expect("a Unix pty has a descriptor");
        // SAFETY: `pair.master` owns the descriptor and lives to the end of this function.
        let master = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave =
            rustix::fs::open(pair.master.tty_name().expect("it has a name"), flags, Mode::empty());

        let child: Box<dyn portable_pty::Child> =
            pair.slave.spawn_command(command).expect("the program starts");
        let Ok(child) = child.downcast::<Child>() else {
            unreachable!("on Unix it is std's child")
        };
        (
            Self { child: *child, slave: slave.expect("the pty opens") },
            master.expect("descriptors are left"),
        )
    }

    pub(super) fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Its status as a shell gives it, once it has ended.
    pub(super) fn status(&mut self) -> Option<i32> {
        let status = self.child.try_wait().expect("it is our child")?;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Once reaped, its id may be somebody else's.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
