//! The last hosts of a source, and how the last try went.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{LiveSource, Reading, Snapshot};
use crate::replacement::{Care, Replacement};
use crate::{Environment, file};

const SIZE_LIMIT: u64 = 256 << 20;

/// It is state and not in `~/.cache`: without it, the names of a broken source are unknown.
pub(super) struct Cache(Option<PathBuf>);

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Record {
    pub(super) last: Try,
    pub(super) snapshot: Option<Snapshot>,
}

#[derive(Default, Deserialize, PartialEq, Serialize)]
pub(super) struct Try {
    ended: Duration,
    pub(super) stamp: String,
    failure: Option<String>,
}

pub(super) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Try {
    pub(super) fn now(stamp: String, failure: Option<String>) -> Self {
        Self { ended: now(), stamp, failure }
    }

    /// A failure is kept as long as a success, so that a dead source does not slow each command.
    pub(super) fn is_fresh(&self, stamp: &str, lifetime: Duration) -> bool {
        self.stamp == stamp && now().checked_sub(self.ended).is_some_and(|age| age < lifetime)
    }
}

impl Record {
    pub(super) fn into_reading(self, news: Vec<String>) -> Reading {
        Reading { snapshot: self.snapshot, failure: self.last.failure, news }
    }
}

impl Cache {
    /// Another path or command may mean other machines, so it gets another file.
    pub(super) fn of(source: &LiveSource, environment: &Environment) -> Self {
        let key = Sha256::digest(format!("{:?}", (&source.feed, source.folder(), &source.prefix)));
        let name =
            format!("sources/{}-{}.json", source.name, data_encoding::HEXLOWER.encode(&key[..8]));
        Self(file::state_folder(environment).map(|it| it.join(name)))
    }

    /// One that cannot be read counts as empty.
    pub(super) fn read(&self) -> Record {
        let bytes = self.0.as_ref().and_then(|path| file::read_up_to(path, SIZE_LIMIT).ok());
        bytes.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
    }

    pub(super) fn write(&self, record: &Record) -> io::Result<()> {
        Replacement::prepare(&self.prepare()?, serde_json::to_vec(record)?, Care::Secret)?.commit()
    }

    /// It goes on without the lock after `patience`, or where there can be none.
    pub(super) fn lock(&self, patience: Duration) -> Option<File> {
        let path = self.prepare().ok()?.with_extension("lock");
        let file = File::options().create(true).append(true).mode(0o600).open(path).ok()?;
        let start = Instant::now();
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < patience
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        Some(file)
    }

    fn prepare(&self) -> io::Result<PathBuf> {
        let path = self.0.clone().ok_or_else(|| io::Error::other("HOME is not set"))?;
        path.parent().map(file::make_private_folder).transpose()?;
        Ok(path)
    }
}
