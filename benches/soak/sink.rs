//! The far end of one connection, which compares each byte that comes with the one that is due.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;

use crate::lab::wait;

const POLL: Duration = Duration::from_millis(5);
/// How much of a wrong read is quoted.
const QUOTE: usize = 40;

/// A fault that the soak stages by itself.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Tamper {
    /// A sink misses the last byte of a read
    Lose,
    /// A sink hears a read twice
    Double,
    /// A sink hears a read backwards
    Reorder,
    /// A line goes to the neighbour of the host that expects it
    Misdeliver,
    /// Input that a cut has caught is sent again after the reconnection
    Replay,
    /// Further panes are opened and never closed
    Leak,
}

pub(crate) struct Sink {
    stream: Arc<File>,
    ledger: Arc<Mutex<Ledger>>,
    is_flooding: Arc<AtomicBool>,
}

#[derive(Default)]
struct Ledger {
    due: VecDeque<u8>,
    arrived: usize,
    fault: Option<String>,
    is_over: bool,
}

impl Sink {
    pub(crate) fn new(stream: OwnedFd, tamper: Option<Tamper>) -> Self {
        let (stream, ledger) = (Arc::new(File::from(stream)), Arc::<Mutex<Ledger>>::default());
        let sink =
            Self { stream: stream.clone(), ledger: ledger.clone(), is_flooding: Arc::default() };
        thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            while let Ok(count @ 1..) = (&*stream).read(&mut buffer) {
                ledger.lock().hear(&tampered(&buffer[..count], tamper));
            }
            ledger.lock().is_over = true;
        });
        sink
    }

    /// Call it before the bytes are sent.
    pub(crate) fn expect(&self, bytes: &str) {
        self.ledger.lock().due.extend(bytes.as_bytes());
    }

    /// Fails if a wrong byte has come.
    pub(crate) fn check(&self) -> Result<()> {
        self.ledger.lock().check()
    }

    /// Waits until all that is due has come, on a connection that is still up.
    pub(crate) fn settle(&self) -> Result<()> {
        let waited = wait("the rest of its input", POLL, || {
            let ledger = self.ledger.lock();
            ledger.check()?;
            ensure!(!ledger.is_over, "its connection has ended by itself");
            Ok(ledger.due.is_empty())
        });
        waited.map_err(|error| error.context(format!("{} bytes due", self.ledger.lock().due.len())))
    }

    /// Waits for the end of the connection, and gives how many bytes were still due. Those that
    /// came are the start of what was sent.
    pub(crate) fn see_end(&self) -> Result<usize> {
        wait("its connection to end", POLL, || Ok(self.ledger.lock().is_over))?;
        let ledger = self.ledger.lock();
        ledger.check().map(|()| ledger.due.len())
    }

    /// Prints `text` in the background, unless an earlier flood is still under way.
    pub(crate) fn flood(&self, text: &Arc<str>) -> bool {
        let is_free = !self.is_flooding.swap(true, Ordering::Relaxed);
        if is_free {
            let (stream, is_flooding) = (self.stream.clone(), self.is_flooding.clone());
            let text = text.clone();
            thread::spawn(move || {
                _ = (&*stream).write_all(text.as_bytes());
                is_flooding.store(false, Ordering::Relaxed);
            });
        }
        is_free
    }

    pub(crate) fn hang_up(&self) -> Result<()> {
        Ok(rustix::net::shutdown(&self.stream, rustix::net::Shutdown::Both)?)
    }
}

impl Ledger {
    fn hear(&mut self, bytes: &[u8]) {
        let right = bytes.iter().zip(&self.due).take_while(|(came, due)| came == due).count();
        self.due.drain(..right);
        self.arrived += right;
        if right < bytes.len() && self.fault.is_none() {
            let due = Vec::from_iter(self.due.iter().take(QUOTE).copied());
            self.fault = Some(format!(
                "after {} right bytes, \"{}\" came where \"{}\" was due",
                self.arrived,
                bytes[right..bytes.len().min(right + QUOTE)].escape_ascii(),
                due.escape_ascii()
            ));
        }
    }

    fn check(&self) -> Result<()> {
        match &self.fault {
            Some(fault) => bail!("{fault}"),
            None => Ok(()),
        }
    }
}

/// Changes one read in all, the 500th.
fn tampered(bytes: &[u8], tamper: Option<Tamper>) -> Vec<u8> {
    static READS: AtomicUsize = AtomicUsize::new(1);
    match tamper.filter(|_| bytes.len() > 8 && READS.fetch_add(1, Ordering::Relaxed) == 500) {
        Some(Tamper::Lose) => bytes[..bytes.len() - 1].to_vec(),
        Some(Tamper::Double) => bytes.repeat(2),
        Some(Tamper::Reorder) => bytes.iter().rev().copied().collect(),
        _ => bytes.to_vec(),
    }
}
