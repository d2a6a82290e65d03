//! Letting go of the process that started the server.

use std::fs::File;
use std::io;
use std::os::fd::RawFd;

use tracing::Level;

/// Leaves the caller's terminal and its open files. Call it before anything is opened.
pub(super) fn leave_caller() {
    _ = rustix::process::setsid();
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing's own descriptor is among them, and is closed by now.
    let inherited = open
        .into_iter()
        .filter(|fd| *fd > 2 && std::fs::symlink_metadata(format!("/dev/fd/{fd}")).is_ok());
    for fd in inherited {
        #[allow(unsafe_code)]
        // SAFETY: it is open, and nothing owns it: this process has one thread and no files yet.
        unsafe {
            rustix::io::close(fd);
        }
    }
}

/// Sends diagnostics and panics to `log`. The client that started us takes this to mean ready.
pub(super) fn log_to(log: File) -> io::Result<()> {
    // What an earlier server wrote may explain its end, so it stays until there is much of it.
    if log.metadata()?.len() > 1 << 20 {
        log.set_len(0)?;
    }
    let level = std::env::var("SESSMUX_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(Level::WARN);
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level).init();
    crate::panics::report_to(|text| tracing::error!("{text}"));
    Ok(rustix::stdio::dup2_stderr(log)?)
}
