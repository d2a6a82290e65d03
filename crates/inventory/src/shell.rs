//! Shell commands that run for a client, and may have to be given up on.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::Environment;

/// With the client's variables and folder, no input, and a process group of its own.
pub(crate) fn command(shell: impl AsRef<OsStr>, line: &str, environment: &Environment) -> Command {
    let mut command = Command::new(shell);
    command.args(["-c", line]).env_clear().envs(environment.iter());
    command.current_dir(environment.folder()).stdin(Stdio::null()).process_group(0);
    command
}

/// Ends a [`command`] with all that it started, and reaps it.
pub(crate) fn end(child: &mut Child) {
    // These fail only if the command has just ended.
    _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    _ = child.wait();
}
