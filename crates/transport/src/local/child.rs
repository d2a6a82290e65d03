//! Starts a process on a pty and reaps it.
//!
//! portable-pty's own spawn is not used: it reports a failed exec as success, adds variables,
//! allocates after the fork and cannot restore the descriptor limit.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Resource, Rlimit, getrlimit, ioctl_tiocsctty, setrlimit, setsid};
use tokio::process::{Child, Command};
use tokio::sync::watch;

use super::{Process, limit};
use crate::Ending;

/// How the process ended, once it has.
pub(super) type Exit = watch::Receiver<Option<Ending>>;

/// `input` takes the terminal's place as the standard input. `aside` stays open under its number.
pub(super) fn start(
    command: &mut Command,
    terminal: &OwnedFd,
    input: Option<OwnedFd>,
    aside: Option<OwnedFd>,
) -> io::Result<Process> {
    command
        .stdin(input.map_or_else(|| terminal.try_clone(), Ok)?)
        .stdout(terminal.try_clone()?)
        .stderr(terminal.try_clone()?);
    let mut child = start_in_session(command, true, aside.as_ref().map(AsRawFd::as_raw_fd))?;
    let id = child.id();

    // The task outlives the link, so a program that is slow to die leaves no zombie.
    let (sender, exit) = watch::channel(None);
    tokio::spawn(async move {
        sender.send_replace(Some(child.wait().await.map_or(Ending::Closed, ending)));
    });
    Ok(Process { id, exit })
}

/// With no terminal, so that neither Ctrl-C nor a hang-up of ours reaches it.
pub(crate) fn start_detached(command: &mut Command) -> io::Result<Child> {
    start_in_session(command, false, None)
}

#[allow(unsafe_code)]
fn start_in_session(command: &mut Command, on_pty: bool, kept: Option<RawFd>) -> io::Result<Child> {
    let limit = limit::original();
    // SAFETY: the hook makes only system calls that are safe after a fork. It neither allocates
    // nor locks.
    unsafe { command.pre_exec(move || enter_session(limit, on_pty, kept)) };
    command.spawn()
}

#[allow(unsafe_code)]
fn enter_session(limit: Option<Rlimit>, on_pty: bool, kept: Option<RawFd>) -> io::Result<()> {
    setsid()?;
    if on_pty {
        ioctl_tiocsctty(rustix::stdio::stdout())?;
    }
    reset_signals();
    close_others_on_exec();
    if let Some(descriptor) = kept {
        // SAFETY: the call takes only integers, and changes only a flag.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, 0) };
    }
    if let Some(limit) = limit {
        let _ = setrlimit(Resource::Nofile, limit);
    }
    Ok(())
}

/// A server started under `nohup` or with `&` would pass on ignored hang-ups and interrupts.
#[allow(unsafe_code)]
fn reset_signals() {
    // SAFETY: no handler is installed, a signal that cannot be reset only gives an error, and the
    // set is plain data that is initialised before it is read.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

/// Marks rather than closes, so that the pipe which reports a failed exec still works.
#[allow(unsafe_code)]
fn close_others_on_exec() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes only integers and closes nothing yet.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } == 0
    {
        return;
    }
    let end = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(65_536);
    for descriptor in 3..end as libc::c_int {
        // SAFETY: as above, and a number that is not open only gives an error.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    match (status.code(), status.signal()) {
        (Some(code), _) => Ending::Exited(code.cast_unsigned()),
        (_, Some(signal)) => Ending::Signalled(signal_name(signal)),
        _ => Ending::Closed,
    }
}

/// The name as SSH spells it, so that local and remote endings read the same.
fn signal_name(signal: i32) -> String {
    let name = match signal {
        libc::SIGABRT => "ABRT",
        libc::SIGALRM => "ALRM",
        libc::SIGBUS => "BUS",
        libc::SIGFPE => "FPE",
        libc::SIGHUP => "HUP",
        libc::SIGILL => "ILL",
        libc::SIGINT => "INT",
        libc::SIGKILL => "KILL",
        libc::SIGPIPE => "PIPE",
        libc::SIGQUIT => "QUIT",
        libc::SIGSEGV => "SEGV",
        libc::SIGTERM => "TERM",
        libc::SIGUSR1 => "USR1",
        libc::SIGUSR2 => "USR2",
        _ => return signal.to_string(),
    };
    name.into()
}
