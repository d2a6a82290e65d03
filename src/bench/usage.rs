//! What the kernel has counted for a process.

use std::fs;
use std::time::Duration;

/// Of this process, with all its threads and without its children.
pub(super) struct Usage {
    /// In user space and in the kernel.
    pub(super) cpu: Duration,
    /// How often a thread has gone to sleep.
    pub(super) waits: u64,
}

#[allow(unsafe_code)]
pub(super) fn own() -> Usage {
    // SAFETY: `rusage` holds only integers, and the call writes to nothing else.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let time = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    Usage { cpu: time(usage.ru_utime) + time(usage.ru_stime), waits: usage.ru_nvcsw as u64 }
}

/// The calls of `read` and `write` by this process, on Linux. `recv` and `send` are not among them.
pub(super) fn own_reads_and_writes() -> Option<u64> {
    io_sum("self", ["syscr:", "syscw:"])
}

/// The CPU time of a process with one thread, on Linux.
pub(super) fn cpu_of(process: u32) -> Option<Duration> {
    let text = fs::read_to_string(format!("/proc/{process}/schedstat")).ok()?;
    let nanoseconds = text.split_whitespace().next()?.parse().ok()?;
    // A kernel that keeps no such figures says 0.
    (nanoseconds > 0).then(|| Duration::from_nanos(nanoseconds))
}

/// The bytes that a process has passed to `write` and got from `read`, on Linux.
pub(super) fn bytes_of(process: u32) -> Option<u64> {
    io_sum(&process.to_string(), ["rchar:", "wchar:"])
}

fn io_sum(process: &str, fields: [&str; 2]) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{process}/io")).ok()?;
    let value = |field: &str| {
        text.lines().find_map(|line| line.strip_prefix(field))?.trim().parse::<u64>().ok()
    };
    fields.into_iter().map(value).sum()
}
