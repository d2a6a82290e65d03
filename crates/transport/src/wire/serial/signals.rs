//! DTR, RTS and the break.

use std::io;
use std::os::fd::{AsFd, AsRawFd};

use libc::{TIOCM_DTR, TIOCM_RTS, c_int};
use rustix::io::{Errno, Result};
use sessmux_inventory::SerialOptions;

#[derive(Clone, Copy)]
enum Request {
    Raise,
    Lower,
    Get,
    StartBreak,
    EndBreak,
}

/// Gives the levels of DTR and RTS afterwards.
pub(super) fn set(device: &impl AsFd, change: SerialOptions) -> Result<(bool, bool)> {
    for (level, signal) in [(change.dtr, TIOCM_DTR), (change.rts, TIOCM_RTS)] {
        if let Some(is_on) = level {
            ask(device, if is_on { Request::Raise } else { Request::Lower }, signal)?;
        }
    }
    let levels = ask(device, Request::Get, 0)?;
    Ok((levels & TIOCM_DTR != 0, levels & TIOCM_RTS != 0))
}

pub(super) fn hold_break(device: &impl AsFd, is_on: bool) -> Result<()> {
    ask(device, if is_on { Request::StartBreak } else { Request::EndBreak }, 0).map(drop)
}

#[allow(unsafe_code)]
fn ask(device: &impl AsFd, request: Request, mut bits: c_int) -> Result<c_int> {
    let request = match request {
        Request::Raise => libc::TIOCMBIS,
        Request::Lower => libc::TIOCMBIC,
        Request::Get => libc::TIOCMGET,
        Request::StartBreak => libc::TIOCSBRK as _,
        Request::EndBreak => libc::TIOCCBRK as _,
    };
    // SAFETY: each of these requests reads or writes one `int`, or ignores its argument.
    match unsafe { libc::ioctl(device.as_fd().as_raw_fd(), request, &raw mut bits) } {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        _ => Ok(bits),
    }
}
