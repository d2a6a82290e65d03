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
    /// Present while the hosts are being written, so that a kill cannot set the two at odds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unfinished: Option<Box<Unfinished>>,
    /// The file in `conf.d` that it tells of.
    #[serde(skip)]
    pub(super) file: PathBuf,
}

/// The ledger that still holds if the file of hosts was never replaced.
#[derive(Clone, Serialize, Deserialize)]
struct Unfinished {
    /// The checksum of that file's old bytes.
    file: String,
    earlier: Ledger,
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
        let (hosts, macros, unfinished) = Default::default();
        Ok(Self { version: VERSION, kind: kind.into(), source, hosts, macros, unfinished, file })
    }

    fn read(file: PathBuf) -> Result<Self, Error> {
        let path = beside(&file);
        let bytes = file::read_up_to(&path, SIZE_LIMIT)
            .map_err(|cause| Error::Read { path: path.clone(), cause })?;
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(mut ledger) if ledger.version == VERSION => {
                let untouched = ledger.unfinished.take().filter(|it| it.file == digest_of(&file));
                Ok(Self { file, ..untouched.map_or(ledger, |it| it.earlier) })
            }
            _ => Err(Error::Import(format!(
                "{} is damaged or from a later sessmux; remove it, and the hosts of {} count as \
                 your own",
                path.display(),
                file.display()
            ))),
        }
    }

    /// Writes it ahead of the hosts, in a form that is true both before and after they are.
    pub(super) fn begin(&self, earlier: &Self) -> Result<(), Error> {
        let folder = self.file.parent().unwrap_or(&self.file);
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::Write { path: self.file.clone(), cause })?;
        let unfinished = Unfinished { file: digest_of(&self.file), earlier: earlier.clone() };
        Self { unfinished: Some(unfinished.into()), ..self.clone() }.write()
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
    digest(format!("{}\n{table}", table.len()).as_bytes())
}

fn digest_of(path: &Path) -> String {
    digest(&file::read_up_to(path, SIZE_LIMIT).unwrap_or_default())
}

fn digest(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(&Sha1::digest(bytes)[..8])
}
