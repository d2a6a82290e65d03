//! Opening the file of a log, which no other log may write at the same time. All of it blocks.

use std::fs::{DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::OFlags;
use sessmux_inventory::{LogFormat, LogPlan};

pub(super) const PRIVATE: u32 = 0o600;
/// How many names are tried.
const MOST_NAMES: u32 = 100_000;

/// Holds the lock of its file, which keeps other logs and retention away.
pub(super) struct LogFile {
    file: File,
    pub(super) path: PathBuf,
    /// The last that we wrote.
    pub(super) last_byte: Option<u8>,
}

impl LogFile {
    /// Opens the first of the plan's names that is free.
    pub(super) fn open(plan: &LogPlan, time: SystemTime) -> io::Result<Self> {
        if let Some(folder) = plan.name.at(time, 1).parent() {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            // If a file is in the folder's place, opening gives the clearer error.
            if let Err(error) = made
                && error.kind() != io::ErrorKind::AlreadyExists
            {
                return Err(error);
            }
        }
        for path in (1..=MOST_NAMES).map(|number| plan.name.at(time, number)) {
            if let Some(file) = take(&path, plan.format)? {
                return Ok(Self { file, path, last_byte: None });
            }
        }
        Err(io::Error::other(format!("{MOST_NAMES} names like it are taken")))
    }

    /// Whether nobody could ever read what is written to it.
    pub(super) fn is_deleted(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.is_file() && found.nlink() == 0)
    }

    /// Removes what it has written from `bytes`, even if it then fails.
    pub(super) fn write(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let (mut done, mut result) = (0, Ok(()));
        while done < bytes.len() && result.is_ok() {
            match self.file.write(&bytes[done..]) {
                Ok(0) => result = Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => done += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => result = Err(error),
            }
        }
        self.last_byte = bytes.drain(..done).next_back().or(self.last_byte);
        result
    }
}

impl Drop for LogFile {
    fn drop(&mut self) {
        // A program that is just being started may still hold a copy of the descriptor.
        _ = self.file.unlock();
    }
}

fn take(path: &Path, format: LogFormat) -> io::Result<Option<File>> {
    // A pipe or a terminal that nobody reads must not hold a thread.
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
    let file =
        File::options().append(true).create(true).mode(PRIVATE).custom_flags(flags).open(path)?;
    let found = file.metadata()?;
    if found.file_type().is_char_device() {
        return Ok(Some(file));
    }
    if found.uid() != rustix::process::geteuid().as_raw() && is_shared(path) {
        return Err(io::Error::other("another user owns it"));
    }
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(None);
    }
    // Retention may have deleted it just now, and a second header would spoil a cast.
    let found = file.metadata()?;
    if found.nlink() == 0 || format == LogFormat::Cast && found.len() > 0 {
        return Ok(None);
    }
    if found.is_file() && found.mode() & 0o777 != PRIVATE {
        // Some file systems have no modes.
        _ = file.set_permissions(Permissions::from_mode(PRIVATE));
    }
    Ok(Some(file))
}

/// Whether others could have put the file there. Elsewhere a strange owner is a mount's doing.
fn is_shared(path: &Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.metadata().ok());
    folder.is_none_or(|folder| folder.mode() & 0o022 != 0)
}
