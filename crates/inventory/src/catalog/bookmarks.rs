//! Favourite and recent hosts: a file of each in the state folder, with a host on each line.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use super::Catalog;
use crate::replacement::{Care, Replacement};
use crate::{Environment, Error, Host, file};

const FAVOURITES: &str = "favourites";
const RECENT: &str = "recent";
const RECENT_LIMIT: usize = 10;
/// Marks what was never in the inventory, so that a deleted host does not come back as an address.
const ADDRESS: &str = "address ";

/// The hosts that a user comes back to. Every method blocks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Bookmarks {
    /// Names of the inventory.
    pub favourites: HashSet<String>,
    /// Names and addresses, the latest first.
    pub recent: Vec<String>,
}

impl Bookmarks {
    /// Those that still mean what they did. A file that cannot be read counts as empty.
    pub fn read(catalog: &Catalog) -> Self {
        let folder = file::state_folder(&catalog.sources.environment);
        let read =
            |name| folder.as_ref().and_then(|it| lines(&it.join(name)).ok()).unwrap_or_default();
        let recent = read(RECENT).into_iter().filter_map(|line| {
            let address = line.strip_prefix(ADDRESS);
            let text = address.unwrap_or(&line);
            let is_listed = catalog.definition(&Catalog::split_address(text)?.0).is_some();
            (is_listed == address.is_none()).then(|| text.into())
        });
        let favourites = read(FAVOURITES).into_iter().filter(|it| catalog.definition(it).is_some());
        Self { favourites: favourites.collect(), recent: recent.take(RECENT_LIMIT).collect() }
    }

    /// Makes hosts favourites, or no longer.
    pub fn set_favourites(catalog: &Catalog, names: &[String], is_on: bool) -> Result<(), Error> {
        let changed: HashSet<_> = names.iter().collect();
        update(&catalog.sources.environment, FAVOURITES, |lines| {
            lines.retain(|line| !changed.contains(line));
            lines.extend(names.iter().filter(|_| is_on).cloned());
        })
    }

    /// Notes that hosts are being opened. A crowd is left out, since it would push out all others.
    pub fn note_opened(environment: &Environment, hosts: &[Host]) {
        if hosts.is_empty() || hosts.len() > RECENT_LIMIT / 2 {
            return;
        }
        let line = |host: &Host| match Path::new(&host.source).is_absolute() {
            true => host.name.clone(),
            false => format!("{ADDRESS}{}", host.name),
        };
        let new: Vec<_> = hosts.iter().map(line).collect();
        // A full disk is no reason not to connect.
        _ = update(environment, RECENT, |lines| {
            lines.retain(|line| !new.contains(line));
            lines.splice(..0, new);
            lines.truncate(RECENT_LIMIT);
        });
    }

    pub(super) fn rename(catalog: &Catalog, old: &str, new: &str) {
        let bookmarks = Self::read(catalog);
        let holds =
            [bookmarks.favourites.contains(old), bookmarks.recent.iter().any(|it| it == old)];
        for (file, _) in [FAVOURITES, RECENT].into_iter().zip(holds).filter(|(_, holds)| *holds) {
            _ = update(&catalog.sources.environment, file, |lines| {
                lines.retain(|line| line != new);
                lines.iter_mut().filter(|line| *line == old).for_each(|line| *line = new.into());
            });
        }
    }
}

fn lines(path: &Path) -> Result<Vec<String>, Error> {
    let bytes = file::read_if_present(path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).lines().map(Into::into).collect())
}

fn update(
    environment: &Environment,
    name: &str,
    change: impl FnOnce(&mut Vec<String>),
) -> Result<(), Error> {
    let folder = file::state_folder(environment).ok_or_else(|| {
        Error::Edit("HOME is not set, so there is no state folder; set it".into())
    })?;
    let path = folder.join(name);
    let unwritable = |cause: io::Error| Error::Write { path: path.clone(), cause };
    file::make_private_folder(&folder).map_err(unwritable)?;
    let _turn = file::lock(&folder);
    let mut lines = lines(&path)?;
    change(&mut lines);
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    // Connecting does not wait for the disk.
    let care = if name == RECENT { Care::Disposable } else { Care::Durable };
    Replacement::prepare(&path, &text, care).and_then(Replacement::commit).map_err(unwritable)
}
