//! Walks folders, working on several files at once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::file::preserved;
use super::names::{is_plain, shown};
use super::{Copier, Event, Kind, Place};
use crate::ssh::sftp::{Attributes, LISTING_LIMIT, too_many_names};
use crate::{Error, ErrorKind};

const ITEMS_AT_ONCE: usize = 32;
const LISTINGS_AT_ONCE: usize = 4;
/// Enough to fill an SSH window on the way in, and another on the way out.
const BYTES_IN_FLIGHT: usize = 4 << 20;
const CHUNKS_IN_FLIGHT: usize = 128;
const DEPTH_LIMIT: usize = 64;
const WAITING_LIMIT: usize = 2 * LISTING_LIMIT;

/// A file or folder that is still to be copied.
pub(super) struct Item {
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
    pub(super) attributes: Attributes,
    /// Set if a server chose the name: the folder that no link may lead the copy out of.
    pub(super) fence: Option<Arc<Path>>,
    /// The real paths of the folders that it was found through.
    pub(super) trail: Arc<[PathBuf]>,
}

/// A copy from one machine to one other.
pub(super) struct Transfer<'a> {
    pub(super) copier: &'a Copier,
    pub(super) from: &'a Place,
    pub(super) to: &'a Place,
    pub(super) chunk: usize,
    pub(super) room: Semaphore,
    listings: Semaphore,
    waiting: Mutex<Vec<Item>>,
    /// Folders get their last attributes once they are filled.
    unfinished: Mutex<Vec<(PathBuf, Attributes)>>,
}

impl<'a> Transfer<'a> {
    pub(super) fn new(copier: &'a Copier, from: &'a Place, to: &'a Place) -> Self {
        let chunk = from.chunk().min(to.chunk());
        let room = Semaphore::new((BYTES_IN_FLIGHT / chunk).min(CHUNKS_IN_FLIGHT));
        let listings = Semaphore::new(LISTINGS_AT_ONCE);
        let (waiting, unfinished) = Default::default();
        Self { copier, from, to, chunk, room, listings, waiting, unfinished }
    }

    pub(super) async fn run(&self, items: Vec<Item>) {
        self.add(items);
        let mut running = FuturesUnordered::new();
        let is_over = || self.copier.is_stopped() || self.from.is_lost() || self.to.is_lost();
        let mut has_told_loss = false;
        loop {
            while running.len() < ITEMS_AT_ONCE && !is_over() {
                let Some(item) = self.waiting.lock().pop() else { break };
                running.push(self.copy(item));
            }
            match running.next().await {
                Some(Ok(())) => {}
                Some(Err(error)) => {
                    has_told_loss |= error.kind() == ErrorKind::Unreachable;
                    self.copier.fail(error);
                }
                None => break,
            }
        }
        let left = std::mem::take(&mut *self.waiting.lock());
        if let Some(item) = left.last().filter(|_| !self.copier.is_stopped()) {
            let (place, path) =
                if self.to.is_lost() { (self.to, &item.to) } else { (self.from, &item.from) };
            let cause = if has_told_loss { "" } else { "SFTP has ended; " };
            let problem = format!("{cause}this and {} more were not copied", left.len() - 1);
            self.copier.fail(place.error(path, problem));
        }
        let mut unfinished = std::mem::take(&mut *self.unfinished.lock());
        while let Some((path, attributes)) = unfinished.pop() {
            if let Err(error) = self.to.change(&path, attributes).await {
                self.copier.fail(self.to.cannot("set its mode and times", &path)(error));
            }
            if self.to.is_lost() {
                break;
            }
        }
    }

    fn add(&self, items: Vec<Item>) {
        items.iter().for_each(|item| self.count(item.attributes));
        self.waiting.lock().extend(items.into_iter().rev());
    }

    fn count(&self, attributes: Attributes) {
        if Kind::of(attributes) == Kind::File {
            self.copier.tell(Event::Found(attributes.size.unwrap_or(0)));
        }
    }

    async fn copy(&self, item: Item) -> Result<(), Error> {
        let mut source = item.attributes;
        let is_direct = !matches!(Kind::of(source), Kind::Link | Kind::Unknown);
        if !is_direct {
            let found = self.from.stat(&item.from, true).await;
            source = found.map_err(self.from.cannot("follow the link", &item.from))?;
            self.count(source);
        }
        let problem = match Kind::of(source) {
            Kind::File | Kind::Unknown => return self.copy_file(&item, source).await,
            Kind::Folder if self.copier.options.recursive => {
                return self.enter(&item, source, is_direct).await;
            }
            Kind::Folder => "it is a folder; add -r to copy it",
            Kind::Link | Kind::Special => "it is not a regular file, and is left out",
        };
        Err(self.from.error(&item.from, problem))
    }

    /// What is at the target once links are followed, and whether there was one.
    pub(super) async fn look_at_target(
        &self,
        item: &Item,
    ) -> Result<(Option<Attributes>, bool), Error> {
        let (to, found) = (self.to, self.to.find(&item.to, false).await?);
        if found.map(Kind::of) != Some(Kind::Link) {
            return Ok((found, false));
        }
        let found = to.find(&item.to, true).await?;
        if let Some(fence) = &item.fence
            && (found.is_none()
                || !to.real_path(&item.to).await?.starts_with(to.real_path(fence).await?))
        {
            let problem = "this link leads out of the target folder; name it to copy through it";
            return Err(to.error(&item.to, problem));
        }
        Ok((found, true))
    }

    async fn enter(&self, item: &Item, source: Attributes, is_direct: bool) -> Result<(), Error> {
        let from = self.from;
        let real = match item.trail.last().zip(item.from.file_name()) {
            Some((parent, name)) if is_direct => parent.join(name),
            _ => from.real_path(&item.from).await?,
        };
        if item.trail.iter().any(|folder| folder.starts_with(&real)) {
            return Err(from.error(&item.from, "this link forms a loop, and is left out"));
        }
        if item.trail.len() == DEPTH_LIMIT {
            let problem = format!("it is over {DEPTH_LIMIT} folders deep; copy it by itself");
            return Err(from.error(&item.from, problem));
        }
        if from.host == self.to.host && (!is_direct || item.trail.is_empty()) {
            let around = item.to.parent().filter(|parent| parent != &Path::new(""));
            if self.to.real_path(around.unwrap_or(Path::new("."))).await?.starts_with(&real) {
                return Err(from.error(&item.from, "a folder cannot be copied into itself"));
            }
        }
        let _turn = self.listings.acquire().await;
        let entries = from.list(&item.from).await?;
        if self.waiting.lock().len() + entries.len() > WAITING_LIMIT {
            return Err(from.cannot("list it", &item.from)(too_many_names()));
        }
        self.prepare_folder(item, source).await?;

        let trail: Arc<[_]> = item.trail.iter().cloned().chain([real]).collect();
        let fence = item.fence.clone().or_else(|| from.host.as_ref().map(|_| (*item.to).into()));
        let mut items = Vec::with_capacity(entries.len());
        for (name, attributes) in entries {
            if is_plain(&name) {
                let (from, to) = (item.from.join(&name), item.to.join(&name));
                items.push(Item {
                    from,
                    to,
                    attributes,
                    fence: fence.clone(),
                    trail: trail.clone(),
                });
            } else {
                let problem = format!("refused the unsafe name \"{}\"", shown(name.as_ref()));
                self.copier.fail(from.error(&item.from, problem));
            }
        }
        self.add(items);
        Ok(())
    }

    async fn prepare_folder(&self, item: &Item, source: Attributes) -> Result<(), Error> {
        let (to, path) = (self.to, &item.to);
        let mut last = self.copier.options.preserve.then(|| preserved(source));
        match self.look_at_target(item).await?.0.map(Kind::of) {
            Some(Kind::Folder) => {}
            Some(_) => return Err(to.error(path, "a file is in the way of this folder")),
            None => {
                // It must be writable while it is filled.
                let mode = source.mode.unwrap_or(0o777) & 0o777;
                to.make_folder(path, mode | 0o700).await?;
                let lent = 0o700 & !mode;
                if last.is_none() && lent != 0 {
                    let made = to.find(path, true).await?.and_then(|made| made.mode);
                    let mode = made.map(|made| made & 0o7777 & !lent);
                    last = Some(Attributes { mode, ..Attributes::default() });
                }
            }
        }
        self.unfinished.lock().extend(last.map(|last| (path.clone(), last)));
        Ok(())
    }
}
