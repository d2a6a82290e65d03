//! A session on a serial port.

mod claim;
mod frame;
mod signals;

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rustix::io::{Errno, retry_on_intr};
use rustix::termios::{QueueSelector, tcflush};
use sessmux_inventory::{Host, SerialOptions};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::Console;
use super::console::Line;
use crate::link::{Sink, Source};
use crate::{Dialogue, Ending, Error, ErrorKind, Link};

/// The most that the kernel hands over in one call.
const READ_SIZE: usize = 4096;
/// As long as `tcsendbreak` makes it, which would first wait for output that may be stuck.
const BREAK: Duration = Duration::from_millis(300);

pub(super) struct Port {
    path: String,
    /// Always there until the drop.
    device: Option<AsyncFd<OwnedFd>>,
}

/// It holds the lock, so that the port can be opened again while the last input drains.
pub(crate) struct Output(Arc<Port>);

pub(crate) struct Input(Arc<Port>);

pub(super) async fn open(host: &Host, dialogue: &Dialogue) -> Result<Link, Error> {
    let stage = dialogue.stage(&host.name, "open");
    let (path, wanted) = (host.address.clone(), host.serial);
    let opened = tokio::task::spawn_blocking(move || {
        let device = claim::open(&path)?;
        #[allow(unsafe_code)]
        // SAFETY: an `OwnedFd` always gives the same descriptor, and closes it only when dropped.
        let device =
            unsafe { AsyncFd::register(device) }.map_err(|it| failed(&path, "watch", it))?;
        let output = Output(Arc::new(Port { path, device: Some(device) }));
        frame::make_raw(output.0.device()).map_err(|it| failed(&output.0.path, "set up", it))?;
        let found = output.0.apply(wanted)?;
        Ok::<_, Error>((output, found))
    });
    let (output, found) = opened.await.map_err(|cause| failed(&host.address, "open", cause))??;
    if let Some(message) = output.0.shortfall(wanted, found) {
        dialogue.notify(&message);
    }
    stage.done(|| format!("{}: {found}", host.address));
    let console = Some(Console::of(Line::Serial(Arc::downgrade(&output.0))));
    let input = Input(output.0.clone());
    Ok(Link { console, ..Link::new(Source::Serial(output), Sink::Serial(input)) })
}

impl Port {
    fn device(&self) -> &AsyncFd<OwnedFd> {
        self.device.as_ref().expect("it is open")
    }

    /// This blocks.
    pub(super) fn send_break(&self) -> Result<(), Error> {
        let hold = |is_on| signals::hold_break(self.device(), is_on);
        hold(true).map_err(|cause| failed(&self.path, "send a break on", cause))?;
        std::thread::sleep(BREAK);
        hold(false).map_err(|cause| failed(&self.path, "end the break on", cause))
    }

    /// This blocks.
    pub(super) fn configure(&self, change: SerialOptions) -> Result<SerialOptions, Error> {
        let found = self.apply(change)?;
        self.shortfall(change, found).map_or(Ok(found), |it| Err(Error::other(it)))
    }

    fn apply(&self, change: SerialOptions) -> Result<SerialOptions, Error> {
        let device = self.device();
        let mut found =
            frame::set(device, change).map_err(|it| failed(&self.path, "set up", it))?;
        match signals::set(device, change) {
            Ok(levels) => (found.dtr, found.rts) = (Some(levels.0), Some(levels.1)),
            Err(Errno::NOTTY | Errno::INVAL) => {}
            Err(cause) => return Err(failed(&self.path, "set DTR or RTS on", cause)),
        }
        Ok(found)
    }

    /// A driver leaves out in silence what it cannot do.
    fn shortfall(&self, mut wanted: SerialOptions, found: SerialOptions) -> Option<String> {
        // A clock is divided, and a line bears an error of a few percent.
        wanted.baud.take_if(|baud| found.baud.is_some_and(|it| it.abs_diff(*baud) < *baud / 40));
        let missing = wanted.entries().filter(|entry| found.entries().all(|it| it != *entry));
        let missing =
            Vec::from_iter(missing.map(|(key, value)| format!("{key}={value}"))).join(" ");
        (!missing.is_empty()).then(|| format!("{} cannot do {missing}; it has {found}", self.path))
    }
}

impl Drop for Port {
    /// Closing waits for the output to drain, for 30 s if the far end holds it back.
    fn drop(&mut self) {
        let device = self.device.take().map(AsyncFd::into_inner);
        let _ = std::thread::Builder::new().spawn(move || drop(device));
    }
}

impl Output {
    pub(crate) async fn next(&mut self) -> Result<Bytes, Ending> {
        let gone = || Ending::Lost(format!("{} was unplugged or closed", self.0.path));
        loop {
            let mut ready = self.0.device().readable().await.map_err(|_| gone())?;
            let is_closed = ready.ready().is_read_closed();
            match ready.try_io(|device| Ok(retry_on_intr(|| read_now(device))?)) {
                Ok(Ok(bytes)) if !bytes.is_empty() => return Ok(bytes),
                Err(_) if !is_closed => {}
                _ => return Err(gone()),
            }
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        claim::release(self.0.device().as_fd());
    }
}

impl Input {
    pub(crate) async fn write(&self, data: &[u8]) -> Result<usize, Error> {
        let device = self.0.device();
        loop {
            // Tried before waiting, since a flush makes room without announcing it.
            match retry_on_intr(|| rustix::io::write(device, data)) {
                Ok(0) | Err(Errno::AGAIN) => {}
                written => return written.map_err(|_| Error::ended()),
            }
            match device.ready(Interest::WRITABLE).await {
                Ok(mut ready) if !ready.ready().is_write_closed() => ready.clear_ready(),
                _ => return Err(Error::ended()),
            }
        }
    }

    pub(crate) fn discard_unsent(&self) {
        let _ = tcflush(self.0.device(), QueueSelector::OFlush);
    }
}

fn read_now(device: impl AsFd) -> Result<Bytes, Errno> {
    let mut buffer = [MaybeUninit::uninit(); READ_SIZE];
    Ok(Bytes::copy_from_slice(rustix::io::read(device, &mut buffer)?.0))
}

fn failed(path: &str, action: &str, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot {action} {path}: {cause}; check the adapter and its settings");
    Error::new(ErrorKind::Unreachable, message)
}
