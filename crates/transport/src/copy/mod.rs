//! Copies files between this machine and hosts, over SFTP.

mod file;
mod local;
mod names;
mod open_file;
mod place;
mod pump;
mod source;
mod target;
mod tree;

use std::fmt;
use std::path::PathBuf;

use tokio::sync::watch;

pub use self::place::Place;
pub use self::target::Target;
use self::tree::Transfer;
use crate::ssh::sftp::Attributes;
use crate::{Error, ErrorKind};

/// How to copy.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Copy folders too.
    pub recursive: bool,
    /// Carry over modes and times.
    pub preserve: bool,
}

/// What happens during a copy.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file of this size is to be copied.
    Found(u64),
    /// This many more bytes have been written.
    Copied(u64),
    /// A file is in place.
    Finished,
    /// A file or folder was not copied. The others go on.
    Failed(Error),
}

/// Runs any number of copies, and tells one listener about them all.
pub struct Copier {
    options: Options,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    is_stopped: watch::Sender<bool>,
}

impl Copier {
    /// One that has not been stopped.
    pub fn new(options: Options, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { options, listener: Box::new(listener), is_stopped: watch::Sender::new(false) }
    }

    /// Copies `paths`. To end it early, call [`stop`](Self::stop) and keep waiting: a future that
    /// is dropped leaves its temporary files behind.
    pub async fn copy(&self, from: &Place, paths: &[PathBuf], target: &Target) {
        let mut sources = Vec::new();
        for path in paths {
            match self.unless_stopped(from.sources(path)).await {
                Ok(found) => sources.extend(found),
                Err(error) => self.fail(error),
            }
        }
        if let Err(error) = self.unless_stopped(target.prepare_for(sources.len())).await {
            return self.fail(error);
        }
        let items = sources.into_iter().map(|source| target.item_for(source, from));
        let items = items.filter_map(|item| item.map_err(|error| self.fail(error)).ok()).collect();
        Transfer::new(self, from, &target.place).run(items).await;
    }

    /// Reports the paths that lead to nothing, and gives the others.
    pub async fn existing(&self, place: &Place, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut existing = Vec::new();
        for path in paths {
            match self.unless_stopped(place.sources(&path)).await {
                Ok(_) => existing.push(path),
                Err(error) => self.fail(error),
            }
        }
        existing
    }

    /// Makes every copy remove its unfinished files and return.
    pub fn stop(&self) {
        self.is_stopped.send_replace(true);
    }

    /// Runs a step that leaves nothing to clean up, such as a login, and drops it on a stop.
    pub async fn unless_stopped<T>(
        &self,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut is_stopped = self.is_stopped.subscribe();
        tokio::select! {
            biased;
            _ = is_stopped.wait_for(|&is| is) => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
            outcome = step => outcome,
        }
    }

    /// Tells the listener of a failure, unless the stop has caused it.
    pub fn fail(&self, error: Error) {
        if !(self.is_stopped() && error.kind() == ErrorKind::Cancelled) {
            self.tell(Event::Failed(error));
        }
    }

    fn is_stopped(&self) -> bool {
        *self.is_stopped.borrow()
    }

    fn tell(&self, event: Event) {
        (self.listener)(event);
    }
}

impl fmt::Debug for Copier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Copier").field("options", &self.options).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    Link,
    /// A device, a pipe or a socket.
    Special,
    /// The server did not say.
    Unknown,
}

impl Kind {
    fn of(attributes: Attributes) -> Self {
        match attributes.mode.unwrap_or(0) & 0o170_000 {
            0 => Self::Unknown,
            0o100_000 => Self::File,
            0o040_000 => Self::Folder,
            0o120_000 => Self::Link,
            _ => Self::Special,
        }
    }
}
