//! What earlier imports of a source wrote, by which the user's edits are told from the source's.
//!
//! It is a hidden file beside the hosts, which keeps theirs readable. If it is lost, they count as
//! the user's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::naming;
use crate::replacement::{Care, Replacement};
use crate::{Error, file};

const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 64 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ledger {
    version: u32,
    pub(super) kind: String,
    pub(super) source: String,
    /// By the id of the entry.
    pub(super) hosts: BTreeMap<String, Written>,
    /// By name.
    pub(super) macros: BTreeMap<String, Written>,
    /// The file in `conf.d` that it tells of.
    #[serde(skip)]
    pub(super) file: PathBuf,
}

/// One table.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Written {
    pub(super) name: String,
    pub(super) checksum: String,
    /// Where its passwords went: for each key, the vault and the entry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) passwords: BTreeMap<String, (String, String)>,
}

impl Ledger {
    /// The one of this source in `folder`, or else a new one for a file that does not exist yet.
    pub(super) fn of(folder: &Path, kind: &str, source: &Path) -> Result<Self, Error> {
        let stem = naming::clean(&source.file_stem().unwrap_or_default().to_string_lossy());
        let stem = stem.trim_start_matches('.').to_lowercase();
        let base = if stem.starts_with(kind) { stem } else { format!("{kind}-{stem}") };
        let source = source.display().to_string();
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        for file in files.filter(|file| beside(file).exists()) {
            let ledger = Self::read(file)?;
            if ledger.kind == kind && ledger.source == source {
                return Ok(ledger);
            }
        }
        let file = naming::numbered(base.trim_end_matches('-'))
            .map(|name| folder.join(format!("{name}.toml")))
            .find(|file| file.symlink_metadata().is_err())
            .unwrap_or_default();
        let (hosts, macros) = Default::default();
        Ok(Self { version: VERSION, kind: kind.into(), source, hosts, macros, file })
    }

    fn read(file: PathBuf) -> Result<Self, Error> {
        let path = beside(&file);
        let bytes = file::read_up_to(&path, SIZE_LIMIT)
            .map_err(|cause| Error::Read { path: path.clone(), cause })?;
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(ledger) if ledger.version == VERSION => Ok(Self { file, ..ledger }),
            _ => Err(Error::Import(format!(
                "{} is damaged or from a later sessmux; remove it, and the hosts of {} count as \
                 your own",
                path.display(),
                file.display()
            ))),
        }
    }

    pub(super) fn write(&self) -> Result<(), Error> {
        let path = beside(&self.file);
        serde_json::to_vec(self)
            .map_err(Into::into)
            .and_then(|bytes| Replacement::prepare(&path, bytes, Care::Durable)?.commit())
            .map_err(|cause| Error::Write { path, cause })
    }
}

fn beside(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}.import", file.file_name().unwrap_or_default().display()))
}

/// It changes with any key, value, or comment among them.
pub(super) fn checksum(table: &toml_edit::Table) -> String {
    // The text leaves out subtables that have headers of their own.
    let digest = Sha1::digest(format!("{}\n{table}", table.len()));
    Vec::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}"))).concat()
}
