//! From the paths that the user typed to the files that they mean.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::names::{self, has_trailing_slash, is_plain};
use super::{Kind, Place};
use crate::Error;
use crate::ssh::sftp::Attributes;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) attributes: Attributes,
    pub(super) is_from_glob: bool,
}

impl Place {
    /// Spells out a remote `~`. SFTP starts in the home folder, and no shell sees the path.
    pub(super) async fn expand(&self, path: &Path) -> PathBuf {
        let Some(sftp) = &self.sftp else { return path.into() };
        let bytes = path.as_os_str().as_bytes();
        let (first, rest) = bytes.split_at(bytes.iter().take_while(|&&byte| byte != b'/').count());
        let home = match first {
            b"" if rest.is_empty() => Some(".".into()),
            b"~" => Some(".".into()),
            [b'~', ..] => sftp.home_of(OsStr::from_bytes(first).as_ref()).await,
            _ => None,
        };
        let Some(mut home) = home.map(PathBuf::into_os_string) else { return path.into() };
        home.push(OsStr::from_bytes(rest));
        home.into()
    }

    /// A name that exists is taken as it is. Otherwise a remote one may be a glob.
    pub(super) async fn sources(&self, path: &Path) -> Result<Vec<Source>, Error> {
        let path = self.expand(path).await;
        let missing = match self.stat(&path, true).await {
            Ok(attributes) => return Ok(vec![Source { path, attributes, is_from_glob: false }]),
            Err(error) => self.cannot("read", &path)(error),
        };
        let has_wildcard = |text: &&str| self.host.is_some() && text.contains(['*', '?', '[']);
        let folder = path.parent().filter(|folder| folder != &Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        let pattern = names::last(&path).and_then(|name| name.to_str()).filter(has_wildcard);
        let Some(pattern) = pattern.and_then(|pattern| Pattern::new(pattern).ok()) else {
            return Err(match folder.to_str().filter(has_wildcard) {
                Some(_) => self.error(&path, "not found; only the last part may have wildcards"),
                None => missing,
            });
        };
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let mut sources = Vec::new();
        for (name, attributes) in self.list(folder).await? {
            if is_plain(&name)
                && pattern.matches_with(&name.to_string_lossy(), options)
                && (!has_trailing_slash(&path) || Kind::of(attributes) == Kind::Folder)
            {
                sources.push(Source { path: folder.join(name), attributes, is_from_glob: true });
            }
        }
        if sources.is_empty() { Err(self.error(&path, "nothing matches")) } else { Ok(sources) }
    }
}
