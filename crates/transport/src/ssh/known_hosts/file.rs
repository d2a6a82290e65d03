//! Reads and extends known_hosts files. These calls block.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::PathBuf;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::index::{Index, Stamp};

/// Room for three hashed keys of each of 100,000 hosts.
const SIZE_LIMIT: u64 = 128 << 20;

/// A file that the logins under way share. It is read again only when it has changed.
pub(in crate::ssh) struct File {
    pub(super) path: PathBuf,
    index: RwLock<Index>,
}

/// A file that no other login can extend until this is dropped.
pub(super) struct Locked<'a> {
    file: fs::File,
    pub(super) index: RwLockWriteGuard<'a, Index>,
}

impl File {
    pub(in crate::ssh) fn new(path: PathBuf) -> Self {
        Self { path, index: RwLock::default() }
    }

    /// Its present lines, or `None` if it does not exist.
    pub(super) fn read(&self) -> io::Result<Option<RwLockReadGuard<'_, Index>>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let index = self.index.read();
        match fs::metadata(&self.path) {
            Ok(now) if index.stamp == Some(Stamp::of(&now)) => return Ok(Some(index)),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => return Ok(None),
            _ => drop(index),
        }
        let mut index = self.index.write();
        refresh(&mut index, &fs::File::open(&self.path)?)?;
        Ok(Some(RwLockWriteGuard::downgrade(index)))
    }

    pub(super) fn lock(&self) -> io::Result<Locked<'_>> {
        if let Some(folder) = self.path.parent() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        let index = self.index.write();
        let file =
            OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&self.path)?;
        // Some network file systems have no locks. One appending write is still safe there.
        let _ = file.lock();
        let mut locked = Locked { file, index };
        refresh(&mut locked.index, &locked.file)?;
        Ok(locked)
    }
}

fn refresh(index: &mut Index, file: &fs::File) -> io::Result<()> {
    // Taken first, so that a change during the reading is noticed next time.
    let stamp = Some(Stamp::of(&file.metadata()?));
    if index.stamp != stamp {
        *index = Index::of(&String::from_utf8_lossy(&contents(file)?));
        index.stamp = stamp;
    }
    Ok(())
}

pub(super) fn contents(file: &fs::File) -> io::Result<Vec<u8>> {
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    if size <= SIZE_LIMIT {
        file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > SIZE_LIMIT {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", SIZE_LIMIT >> 20)));
    }
    Ok(bytes)
}

impl Locked<'_> {
    /// Adds a line about `name`.
    pub(super) fn append(mut self, name: &str, line: &str) -> io::Result<()> {
        let (before, mut last) = (self.file.metadata()?, [b'\n']);
        if before.len() > 0 {
            self.file.read_exact_at(&mut last, before.len() - 1)?;
        }
        let text = format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" });
        self.file.write_all(text.as_bytes())?;
        // ssh takes no lock, so the file may have gained more than this line.
        let after = self.file.metadata()?;
        if self.index.stamp == Some(Stamp::of(&before))
            && after.len() == before.len() + text.len() as u64
        {
            self.index.push(name, line);
            self.index.stamp = Some(Stamp::of(&after));
        }
        Ok(())
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        // Closing is not enough while a forked child still shares the descriptor.
        let _ = self.file.unlock();
    }
}
