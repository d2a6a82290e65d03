//! Names and paths, which are bytes.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Whether joining `name` to a folder gives something directly inside it.
pub(super) fn is_plain(name: &OsStr) -> bool {
    let name = name.as_bytes();
    !matches!(name, b"" | b"." | b"..") && !name.contains(&b'/') && !name.contains(&0)
}

/// The name that a copy of `path` gets in a folder. With none, its contents go there.
pub(super) fn last(path: &Path) -> Option<&OsStr> {
    let mut parts = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/');
    parts.find(|part| !part.is_empty()).map(OsStr::from_bytes).filter(|name| is_plain(name))
}

pub(super) fn has_trailing_slash(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b"/")
}

/// A hidden name in the same folder, and so on the same disk.
pub(super) fn temporary_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!(".sessmux-{:016x}.part", rand::random::<u64>()))
}

/// On one line, with control characters and bytes that are not UTF-8 escaped.
pub(super) fn shown(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}
