//! Opening a port for this session alone, or saying why not.

use std::fs;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{FlockOperation, Mode, OFlags, flock};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use rustix::termios::{ioctl_tiocexcl, ioctl_tiocnxcl, isatty};

use crate::{Error, ErrorKind};

/// Where minicom and cu say that they have a port.
const LOCK_FOLDER: &str = "/var/lock";
/// How many other ports a message names.
const NAMED: usize = 4;

/// Nothing about the port is changed unless the lock is won. This blocks.
pub(super) fn open(path: &str) -> Result<OwnedFd, Error> {
    let no_port = || {
        let message = format!("{path} is not a serial port; {}", other_ports());
        Error::other(message)
    };
    let found = fs::metadata(path).map_err(|it| refusal(path, Errno::from_io_error(&it)))?;
    if !found.file_type().is_char_device() {
        return Err(no_port());
    }
    if let Some(holder) = lock_file_holder(Path::new(LOCK_FOLDER), path) {
        return Err(busy(path, Some(holder)));
    }
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let device =
        rustix::fs::open(path, flags, Mode::empty()).map_err(|it| refusal(path, Some(it)))?;
    if !isatty(&device) {
        return Err(no_port());
    }
    // The first keeps out root too, and the second those who take no lock.
    if flock(&device, FlockOperation::NonBlockingLockExclusive) == Err(Errno::WOULDBLOCK) {
        drop(device);
        return Err(busy(path, holder(path)));
    }
    let _ = ioctl_tiocexcl(&device);
    Ok(device)
}

pub(super) fn release(device: BorrowedFd) {
    let _ = ioctl_tiocnxcl(device);
    let _ = flock(device, FlockOperation::Unlock);
}

/// Each of these may pass: a port that has just been plugged in is probed, and gets its
/// permissions a moment later.
fn refusal(path: &str, cause: Option<Errno>) -> Error {
    let message = match cause.unwrap_or(Errno::INVAL) {
        Errno::BUSY => return busy(path, holder(path)),
        Errno::NOENT | Errno::NODEV | Errno::NXIO => {
            format!("{path} is not there; {}", other_ports())
        }
        Errno::ACCESS | Errno::PERM => match group(path) {
            Some(group) => format!(
                "no permission to open {path}; join its group with `sudo usermod -aG {group} \
                 $USER`, log in again, and run `sessmux kill-server`"
            ),
            None => format!("no permission to open {path}; see its owner and mode with `ls -lL`"),
        },
        cause => return super::failed(path, "open", cause),
    };
    Error::new(ErrorKind::Unreachable, message)
}

fn busy(path: &str, holder: Option<u32>) -> Error {
    let name = |id| fs::read_to_string(format!("/proc/{id}/comm")).ok();
    let who = match holder.map(|id| (id, name(id))) {
        Some((id, _)) if id == std::process::id() => "another pane or session".into(),
        Some((id, Some(name))) => format!("{} (process {id})", name.trim()),
        Some((id, None)) => format!("process {id}"),
        None => "another program".into(),
    };
    Error::new(ErrorKind::Unreachable, format!("{path} is busy: {who} has it open; close that"))
}

fn lock_file_holder(folder: &Path, path: &str) -> Option<u32> {
    let device = fs::canonicalize(path).ok()?;
    let file = folder.join(format!("LCK..{}", device.file_name()?.to_str()?));
    // Anybody may write there.
    fs::symlink_metadata(&file).ok().filter(|it| it.is_file() && it.len() < 1024)?;
    let id: u32 = fs::read_to_string(file).ok()?.split_whitespace().next()?.parse().ok()?;
    (test_kill_process(Pid::from_raw(id.try_into().ok()?)?) != Err(Errno::SRCH)).then_some(id)
}

/// The process that has the port locked, as far as Linux tells.
fn holder(path: &str) -> Option<u32> {
    let device = fs::metadata(path).ok()?;
    let (major, minor) =
        (rustix::fs::major(device.dev() as _), rustix::fs::minor(device.dev() as _));
    let file = format!("{major:02x}:{minor:02x}:{}", device.ino());
    fs::read_to_string("/proc/locks").ok()?.lines().find_map(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        words.windows(2).find(|pair| pair[1] == file)?[0].parse().ok()
    })
}

/// The group that may use the port, unless that is root's.
fn group(path: &str) -> Option<String> {
    let device =
        fs::metadata(path).ok().filter(|it| it.mode() & 0o060 == 0o060 && it.gid() != 0)?;
    fs::read_to_string("/etc/group").ok()?.lines().find_map(|line| {
        let mut fields = line.split(':');
        let name = fields.next()?;
        (fields.nth(1)?.parse() == Ok(device.gid())).then(|| name.into())
    })
}

fn other_ports() -> String {
    let patterns = ["/dev/ttyUSB*", "/dev/ttyACM*", "/dev/cu.usb*"];
    let found = patterns.into_iter().flat_map(glob::glob).flatten().flatten().take(NAMED);
    match Vec::from_iter(found.map(|it| it.display().to_string())).join(", ") {
        ports if ports.is_empty() => "plug the adapter in, or check the path".into(),
        ports => format!("the adapters here are {ports}"),
    }
}

#[test]
fn a_lock_file_counts_while_its_process_lives() {
    let home = sessmux_harness::Home::new();
    for (id, expected) in [(std::process::id(), true), (i32::MAX.cast_unsigned(), false)] {
        home.write("LCK..null", format!("{id:10}\n"));
        assert_eq!(lock_file_holder(home.path(), "/dev/null"), expected.then_some(id));
    }
}

#[test]
fn a_missing_permission_is_named() {
    let message = refusal("/dev/null", Some(Errno::ACCESS)).to_string();
    assert!(message.starts_with("no permission to open /dev/null; "), "{message}");
}
