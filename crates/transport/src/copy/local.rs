//! This machine's files, with the operations of SFTP.

use std::ffi::OsString;
use std::fs::{self, File, FileTimes, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;

use crate::ssh::sftp::{Attributes, LISTING_LIMIT, too_many_names};

pub(super) async fn at<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || work(&path)).await?
}

pub(super) async fn with<T: Send + 'static>(
    file: &Arc<File>,
    work: impl FnOnce(&File) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let file = file.clone();
    tokio::task::spawn_blocking(move || work(&file)).await?
}

pub(super) fn attributes(metadata: Metadata) -> Attributes {
    let seconds = |time: i64| time.clamp(0, u32::MAX.into()) as u32;
    Attributes {
        size: Some(metadata.len()),
        owner: Some((metadata.uid(), metadata.gid())),
        mode: Some(metadata.mode()),
        times: Some((seconds(metadata.atime()), seconds(metadata.mtime()))),
    }
}

pub(super) fn list(path: &Path) -> io::Result<Vec<(OsString, Attributes)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if entries.len() == LISTING_LIMIT {
            return Err(too_many_names());
        }
        entries.push((entry.file_name(), entry.metadata().map(attributes).unwrap_or_default()));
    }
    Ok(entries)
}

pub(super) fn read(file: &File, offset: u64, length: usize) -> io::Result<Bytes> {
    let mut data = vec![0; length];
    let count = file.read_at(&mut data, offset)?;
    data.truncate(count);
    Ok(data.into())
}

pub(super) fn append(mut file: &File, data: &[u8]) -> io::Result<()> {
    file.write_all(data)
}

pub(super) fn change(file: &File, attributes: Attributes) -> io::Result<()> {
    if let Some((user, group)) = attributes.owner {
        let unless_kept = |id| Some(id).filter(|&id| id != u32::MAX);
        fchown(file, unless_kept(user), unless_kept(group))?;
    }
    if let Some(mode) = attributes.mode {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    if let Some((accessed, modified)) = attributes.times {
        let time = |seconds: u32| UNIX_EPOCH + Duration::from_secs(seconds.into());
        file.set_times(FileTimes::new().set_accessed(time(accessed)).set_modified(time(modified)))?;
    }
    Ok(())
}

/// NFS reports a failed write only when a descriptor is closed, and std ignores what `close`
/// says. So there the data is synced.
pub(super) fn settle(file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if rustix::fs::fstatfs(file).is_ok_and(|disk| disk.f_type != rustix::fs::NFS_SUPER_MAGIC) {
        return Ok(());
    }
    file.sync_data()
}
