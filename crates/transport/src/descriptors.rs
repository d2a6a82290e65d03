//! File descriptors: how many there are, what a session takes, and what to say when they run out.

use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};
use sessmux_inventory::{Host, Protocol};

use crate::Error;

/// What a local program or a practice host takes: both ends of its pty, and a handle on the process.
pub const OF_PROGRAM: usize = 3;
/// Three pipes and a handle on the process.
const OF_PROXY_COMMAND: usize = 4;
/// A listener for IPv4 and one for IPv6.
const OF_FORWARD: usize = 2;

/// What an open pane of `host` takes, apart from the connections to its jump hosts.
pub fn of_host(host: &Host) -> usize {
    if host.protocol == Protocol::Command {
        return OF_PROGRAM;
    }
    if host.is_desktop() {
        // Two to pass its input on, and three for a tunnel.
        return OF_PROGRAM + 5;
    }
    if host.protocol == Protocol::Local || host.ssh.openssh.is_some() {
        return OF_PROGRAM;
    }
    let way = match host.ssh.proxy_command {
        _ if !host.via.is_empty() => 0,
        Some(_) => OF_PROXY_COMMAND,
        None => 1,
    };
    way + OF_FORWARD * host.forwards.iter().filter(|forward| !forward.is_remote).count()
}

/// How many this process may have open.
pub fn limit() -> usize {
    let limit = getrlimit(Resource::Nofile).current;
    limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

/// How many this process has open, if the system tells.
pub fn in_use() -> Option<usize> {
    // From Linux 6.2 the size of this folder is the count.
    if let Ok(count @ 1..) = fs::metadata("/proc/self/fd").map(|folder| folder.len()) {
        return count.try_into().ok();
    }
    match fs::read_dir("/proc/self/fd").or_else(|_| fs::read_dir("/dev/fd")) {
        Ok(entries) => Some(entries.count().saturating_sub(1)),
        Err(_) => exhaustion().map(|_| limit()),
    }
}

/// How to get more of them.
pub const ADVICE: &str = "raise the hard limit (`ulimit -Hn`; `nofile` in limits.conf, or \
                          systemd's LimitNOFILE) and start sessmux anew";

/// The error that opening anything would give now, if they have run out. A failed name lookup
/// does not tell.
pub(crate) fn exhaustion() -> Option<io::Error> {
    fs::File::open("/").err().filter(|cause| Errno::from_io_error(cause) == Some(Errno::MFILE))
}

/// Any step can be the one that meets the limit, and its own advice would then mislead. Some
/// libraries give the cause only as text.
pub(crate) fn explain(error: Error) -> Error {
    let (cause, text) = (io::Error::from(Errno::MFILE), error.to_string());
    if !text.contains(&cause.to_string()) && !text.contains(&format!("{cause:?}")) {
        return error;
    }
    let message = format!(
        "the limit of {} open files is reached; use fewer panes or a lower --fanout, or {ADVICE}",
        limit()
    );
    Error::other(message)
}
