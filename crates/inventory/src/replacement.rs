//! Replacing a user's file atomically.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// What a file's new text needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    /// It is not worth a wait for the disk.
    Disposable,
    Durable,
    /// Durable, and for its owner's eyes only.
    Secret,
}

/// A file that is ready to take the place of another, at the end of any links. A new one is
/// private, and an old one keeps its permissions.
pub(crate) struct Replacement {
    file: NamedTempFile,
    pub(crate) path: PathBuf,
    /// The old mode and the new, if a secret has made them differ.
    pub(crate) narrowed: Option<(u32, u32)>,
}

impl Replacement {
    pub(crate) fn prepare(path: &Path, text: impl AsRef<[u8]>, care: Care) -> io::Result<Self> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = path.metadata().ok();
        match &old {
            Some(old) if !old.is_file() => {
                return Err(io::Error::other("it is not a regular file"));
            }
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new("/")))?;
        let modes = old.map(|old| old.permissions().mode() & 0o7777);
        let modes = modes.map(|old| (old, if care == Care::Secret { old & !0o077 } else { old }));
        if let Some((_, new)) = modes {
            file.as_file().set_permissions(Permissions::from_mode(new))?;
        }
        file.write_all(text.as_ref())?;
        if care != Care::Disposable {
            file.as_file().sync_all()?;
        }
        Ok(Self { file, path, narrowed: modes.filter(|(old, new)| old != new) })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        Ok(self.file.persist(self.path).map(drop)?)
    }

    /// Fails if there is a file of that name.
    pub(crate) fn commit_new(self) -> io::Result<()> {
        Ok(self.file.persist_noclobber(self.path).map(drop)?)
    }
}
