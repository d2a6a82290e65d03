//! Reads and extends known_hosts files. These calls block.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// The text of a file. One that does not exist is empty.
pub(super) fn read(path: &Path) -> io::Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(String::new())
        }
        Err(cause) => Err(cause),
    }
}

/// A file that no other login can extend until this is dropped.
pub(super) struct Locked {
    file: File,
    pub(super) text: String,
}

impl Locked {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        if let Some(folder) = path.parent() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        let mut file =
            OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)?;
        // Some network file systems have no locks. One appending write is still safe there.
        let _ = file.lock();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Self { file, text: String::from_utf8_lossy(&bytes).into_owned() })
    }

    pub(super) fn append(mut self, line: &str) -> io::Result<()> {
        let start = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        self.file.write_all(format!("{start}{line}\n").as_bytes())
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a forked child still shares the descriptor.
        let _ = self.file.unlock();
    }
}
