//! `[sources.NAME]`: an inventory that is read whenever hosts are selected, through a cache.

mod cache;
mod command;
mod snapshot;

use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use self::cache::{Cache, Record, Try};
pub(crate) use self::snapshot::Snapshot;
use super::ansible::{self, Layout};
use super::report::visible;
use crate::{Environment, Error, Origin, file};

#[derive(Clone)]
pub(crate) struct LiveSource {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) feed: Feed,
    pub(crate) prefix: String,
    pub(crate) cache: Duration,
    pub(crate) timeout: Duration,
}

#[derive(Clone, Debug)]
pub(crate) enum Feed {
    Ansible(String),
    Command(String),
}

/// What is known of a source now.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// Its hosts as of the last try that worked.
    pub(crate) snapshot: Option<Snapshot>,
    /// Why the last try failed, if it did.
    pub(crate) failure: Option<String>,
    /// What this very try has found wrong. A load from the cache has nothing new to say.
    pub(crate) news: Vec<String>,
}

impl LiveSource {
    /// This blocks for at most twice the timeout. `is_wanted` tells which vanished names to keep.
    pub(crate) fn read(
        &self,
        environment: &Environment,
        is_forced: bool,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Reading {
        let (cache, stamp) = (Cache::of(self, environment), self.stamp(environment));
        let is_fresh = |record: &Record| !is_forced && record.last.is_fresh(&stamp, self.cache);
        let seen = cache.read();
        if is_fresh(&seen) {
            return seen.into_reading(Vec::new());
        }
        // One of many callers runs the command, and the others take what it got.
        let _turn = cache.lock(self.timeout);
        let mut record = cache.read();
        if !is_forced && record.last != seen.last && record.last.stamp == stamp {
            return record.into_reading(Vec::new());
        }
        let (mut news, mut failure) = (Vec::new(), None);
        match self.fetch(environment) {
            Ok(mut snapshot) => {
                news.extend(snapshot.succeed(record.snapshot.as_ref(), is_wanted));
                record.snapshot = Some(snapshot);
            }
            Err(Failure { why, said }) => {
                let said = said.map(|it| format!(" ({it})")).unwrap_or_default();
                news.push(format!("{why}{said}; {}", fallback(record.snapshot.as_ref())));
                failure = Some(visible(&why));
            }
        }
        record.last = Try::now(stamp, failure);
        news.extend(
            cache.write(&record).err().map(|cause| format!("its cache cannot be written: {cause}")),
        );
        record.into_reading(news.iter().map(|it| self.about(it)).collect())
    }

    pub(crate) fn about(&self, text: &str) -> String {
        format!("source {}: {}", self.name, visible(text))
    }

    /// Where relative paths start and the command runs, so that all callers get the same hosts.
    fn folder(&self) -> &Path {
        self.origin.path().and_then(Path::parent).unwrap_or(Path::new("/"))
    }

    fn locate(&self, path: &str, environment: &Environment) -> Result<PathBuf, Error> {
        file::locate(path, self.folder(), environment, |rest| Ok(rest.into()))
            .map_err(Error::Import)
    }

    /// Changes with any file that is read. Times would miss an edit within one tick of the clock.
    fn stamp(&self, environment: &Environment) -> String {
        let mut files = Vec::from_iter(environment.home().map(|it| it.join(".ssh/config")));
        if let Feed::Ansible(path) = &self.feed {
            files.extend(
                self.locate(path, environment)
                    .and_then(|it| Layout::of(&it).files())
                    .unwrap_or_default(),
            );
        }
        let mut hash = Sha256::new();
        for path in files {
            let bytes = file::read_up_to(&path, command::OUTPUT_LIMIT as u64).ok();
            hash.update(format!("{path:?} {:?}", bytes.as_ref().map(Vec::len)));
            hash.update(bytes.unwrap_or_default());
        }
        data_encoding::HEXLOWER.encode(&hash.finalize())
    }

    fn fetch(&self, environment: &Environment) -> Result<Snapshot, Failure> {
        let mut said = None;
        let mut harvest = match &self.feed {
            Feed::Ansible(path) => {
                ansible::read_files(&Layout::of(&self.locate(path, environment)?))?
            }
            Feed::Command(line) => {
                let output;
                (output, said) = command::run(line, self.folder(), environment, self.timeout)?;
                ansible::read_output(Path::new("the command's output"), &output)?
            }
        };
        ansible::follow_ssh_config(&mut harvest, &self.prefix, environment)?;
        let snapshot = Snapshot::of(harvest.with_gates(), self, environment);
        // ansible-inventory exits with 0 even if it could read nothing.
        if snapshot.hosts.is_empty() {
            let why = snapshot.refused.values().next().map(|why| format!(": {why}"));
            return Err(Failure {
                why: format!("it has no usable hosts{}", why.unwrap_or_default()),
                said,
            });
        }
        Ok(snapshot)
    }
}

/// What stands in for a source that has failed.
pub(crate) fn fallback(snapshot: Option<&Snapshot>) -> String {
    snapshot.map_or("its hosts are missing".into(), |it| {
        let age = Duration::from_secs(cache::now().saturating_sub(it.taken).as_secs());
        format!("using its hosts of {} ago", humantime::format_duration(age))
    })
}

struct Failure {
    why: String,
    /// The command's own words, which are shown once and never stored.
    said: Option<String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { why: error.to_string(), said: None }
    }
}
