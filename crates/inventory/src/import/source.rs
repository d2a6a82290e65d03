//! The file or folder that is imported.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use sessmux_secrets::Secret;

use crate::{Environment, Error, Origin, file};

/// Ásbrú writes about 4 KiB for each connection.
const SIZE_LIMIT: u64 = 128 << 20;

pub(super) struct Source<'a> {
    /// Absolute.
    pub(super) path: PathBuf,
    pub(super) environment: &'a Environment,
    /// Otherwise they would only be thrown away, so nothing slow or secret need be done for them.
    pub(super) wants_passwords: bool,
    /// Asks the user for the password of this name, which the source is encrypted with.
    pub(super) ask: &'a dyn Fn(&str) -> Option<Secret>,
}

/// The text of a file in UTF-8, or in UTF-16 after a byte order mark.
pub(super) fn text(path: &Path) -> Result<String, Error> {
    let bytes = file::read_up_to(path, SIZE_LIMIT)
        .map_err(|cause| Error::Read { path: path.into(), cause })?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(['\0', if is_malformed { '\u{fffd}' } else { '\0' }]) {
        Some(at) => {
            let line = 1 + text[..at].matches('\n').count();
            Err(fault_at(path, line, "this is not UTF-8 text; save the file as UTF-8"))
        }
        None => Ok(text.into_owned()),
    }
}

/// Ends the import, for a fault of the whole file.
pub(super) fn fault(path: &Path, message: impl Display) -> Error {
    Error::Import(format!("{}: {message}", path.display()))
}

/// As [`fault`], with a line that is counted from 1.
pub(super) fn fault_at(path: &Path, line: usize, message: impl Display) -> Error {
    Origin::File { path: path.into(), line }.error(message)
}
