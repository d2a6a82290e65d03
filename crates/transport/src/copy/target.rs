//! Where a copy goes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::names::{self, has_trailing_slash, is_plain};
use super::source::Source;
use super::tree::Item;
use super::{Kind, Place};
use crate::Error;

/// A folder to copy into, or the name for one file or folder.
#[derive(Debug)]
pub struct Target {
    pub(super) place: Place,
    path: PathBuf,
    state: State,
    /// The names that sources have taken, so that none overwrites another.
    taken: Mutex<HashSet<OsString>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Folder,
    /// A folder that is made once there is something to put in it.
    Promised,
    Name,
}

impl Target {
    /// Looks at what is at `path` now.
    pub async fn new(place: Place, path: &Path) -> Result<Self, Error> {
        let path = place.expand(path).await;
        let is_folder = place.find(&path, true).await?.map(Kind::of) == Some(Kind::Folder);
        let state = if is_folder { State::Folder } else { State::Name };
        Ok(Self { place, path, state, taken: Mutex::default() })
    }

    /// Fails unless it can take several sources.
    pub fn require_folder(&self) -> Result<(), Error> {
        if self.state == State::Name { Err(self.no_folder()) } else { Ok(()) }
    }

    /// Makes it a folder, if it is none yet.
    pub async fn make_folder(&mut self) -> Result<(), Error> {
        if self.state != State::Folder {
            self.ensure_folder().await?;
            self.state = State::Folder;
        }
        Ok(())
    }

    /// A folder inside it, which is made only if something is copied there.
    pub fn inside(&self, name: &str) -> Result<Self, Error> {
        if !is_plain(name.as_ref()) {
            return Err(self.place.error(&self.path, format!("{name:?} cannot name a folder")));
        }
        let (place, path) = (self.place.clone(), self.path.join(name));
        Ok(Self { place, path, state: State::Promised, taken: Mutex::default() })
    }

    pub(super) async fn prepare_for(&self, count: usize) -> Result<(), Error> {
        match self.state {
            State::Promised if count > 0 => self.ensure_folder().await,
            _ if count > 1 => self.require_folder(),
            _ => Ok(()),
        }
    }

    pub(super) fn item_for(&self, source: Source, origin: &Place) -> Result<Item, Error> {
        let Source { path: from, attributes, is_from_glob } = source;
        let (mut to, mut fence) = (self.path.clone(), None);
        if self.state == State::Name {
            if has_trailing_slash(&to) && Kind::of(attributes) != Kind::Folder {
                return Err(self.no_folder());
            }
        } else if let Some(name) = names::last(&from) {
            if !self.taken.lock().insert(name.into()) {
                let problem = "an earlier source has the same name; copy this one elsewhere";
                return Err(origin.error(&from, problem));
            }
            fence = is_from_glob.then(|| (*to).into());
            to.push(name);
        }
        Ok(Item { from, to, attributes, fence, trail: Arc::default() })
    }

    async fn ensure_folder(&self) -> Result<(), Error> {
        match self.place.find(&self.path, true).await?.map(Kind::of) {
            Some(Kind::Folder) => Ok(()),
            Some(_) => Err(self.place.error(&self.path, "a file is in the way of this folder")),
            None => self.place.make_folder(&self.path, 0o777).await,
        }
    }

    fn no_folder(&self) -> Error {
        self.place.error(&self.path, "there is no such folder to copy into; make it first")
    }
}
