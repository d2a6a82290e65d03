//! Adding, changing and removing hosts.
//!
//! An edit is made to the files as they are now. It fails if what it would replace is no longer
//! what the catalog has read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use toml_edit::{Array, DocumentMut, InlineTable, Value};

use super::draft::{Draft, unit};
use super::tables::{HostTables, Place, spell};
use super::{Bookmarks, Catalog};
use crate::config::typed;
use crate::file::lock;
use crate::{Error, Origin, Protocol};

/// Keys with their values as typed. An empty value unsets its key.
pub(super) type Values<'a> = &'a [(String, String)];

/// The outcome of an edit.
#[non_exhaustive]
pub struct Edited {
    /// The inventory as it is now.
    pub catalog: Catalog,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// What the user may not expect.
    pub warnings: Vec<String>,
}

impl Catalog {
    /// The keys of a host's own table, with their values as one would type them; `None` stands for
    /// one that may hold a password. For a copy, all that [`add`](Self::add) would take. It is slow.
    pub fn written(
        &self,
        name: &str,
        is_copy: bool,
    ) -> Result<Vec<(String, Option<String>)>, Error> {
        let tables = HostTables::parse(&self.sources)?;
        let table = match is_copy {
            true => self.copy(&tables, name)?,
            false => tables.merged(tables.own(name).cloned().as_slice()),
        };
        Ok(table.iter().map(|(key, value)| (key.into(), typed::show(key, value))).collect())
    }

    /// Adds a host or a range to the main file, or else a copy of `like` to that one's file.
    /// This blocks, as do the other edits.
    pub fn add(&self, name: &str, like: Option<&str>, values: Values) -> Result<Edited, Error> {
        self.edit(|draft| {
            draft.claim(name)?;
            let (mut file, mut table) = (0, InlineTable::new());
            if let Some(like) = like {
                draft.check_unchanged(like, None)?;
                file = draft.tables.places(like).first().map_or(0, |place| place.file);
                table = draft.now.copy(&draft.tables, like)?;
            }
            let place = draft.tables.append(file, name, table.clone());
            table.retain(|key, _| values.iter().all(|(own, _)| unit(own) != key));
            table.iter().for_each(|(key, value)| draft.note_secret(&place, key, value));
            draft.fill(&place, values)
        })
    }

    /// Sets keys of hosts, or of the table of a range that is named as the file names it. A host
    /// with no table of its own gets one. The key `name` renames a host.
    pub fn set(&self, names: &[String], values: Values) -> Result<Edited, Error> {
        let (renames, values): (Vec<_>, Vec<_>) =
            values.iter().cloned().partition(|(key, _)| key == "name");
        let rename = match (&renames[..], names) {
            ([], _) => None,
            ([(_, new)], [old]) => Some((old, new)).filter(|_| old != new),
            _ => return Err(Error::Edit("rename one host at a time".into())),
        };
        let edited = self.edit(|draft| {
            for name in names {
                for place in draft.tables_to_set(name, &values)? {
                    draft.fill(&place, &values)?;
                }
            }
            rename.map_or(Ok(()), |(old, new)| draft.rename(old, new, &values))
        })?;
        rename.inspect(|(old, new)| Bookmarks::rename(self, old, new));
        Ok(edited)
    }

    /// Removes hosts or ranges of them. A range that has other hosts too is narrowed.
    pub fn remove(&self, names: &[String]) -> Result<Edited, Error> {
        self.edit(|draft| {
            let mut places = BTreeMap::<Place, BTreeSet<String>>::new();
            for name in names.iter().map(|it| spell(it)).collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
                draft.check_unchanged(&name, None)?;
                match draft.now.config.tables.live_host(&name).map(|it| &it.source) {
                    Some(source) if draft.tables.places(&name).is_empty() => {
                        return Err(Error::Edit(format!(
                            "{name} comes from the source {source}, which is never edited; remove it there"
                        )));
                    }
                    Some(source) => draft.warnings.push(format!("{name} is still a host, by the source {source}")),
                    None => {}
                }
                match (draft.tables.places(&name), draft.now.ssh_config.definition(&name)) {
                    ([], Some(origin)) => {
                        return Err(Error::Edit(format!(
                            "{name} comes from ssh_config, which is never edited; remove it at {origin}"
                        )));
                    }
                    (_, Some(origin)) => draft.warnings.push(format!("{name} is still a host, by {origin}")),
                    (_, None) => {}
                }
                for place in draft.tables.places(&name) {
                    places.entry(place.clone()).or_default().insert(name.clone());
                }
                draft.touched.insert(name);
            }
            places.iter().try_for_each(|(place, gone)| draft.narrow(place, gone))
        })
    }

    fn edit(&self, change: impl FnOnce(&mut Draft) -> Result<(), Error>) -> Result<Edited, Error> {
        let folder = self.main_file().and_then(|path| path.parent());
        // A folder that cannot be made is reported when the file is written.
        let _turn = folder.filter(|it| std::fs::create_dir_all(it).is_ok()).and_then(lock);
        let sources = self.sources.reread()?;
        let fresh = (sources != self.sources).then(|| Self::of(sources)).transpose()?;
        let now = fresh.as_ref().unwrap_or(self);
        let mut draft = Draft {
            now,
            tables: HostTables::parse(&now.sources)?,
            seen: fresh.as_ref().map(|_| HostTables::parse(&self.sources)).transpose()?,
            touched: BTreeSet::new(),
            secret_files: BTreeSet::new(),
            warnings: Vec::new(),
        };
        change(&mut draft)?;
        let Draft { mut tables, touched, secret_files, mut warnings, .. } = draft;
        let catalog =
            now.edited(tables.render(now.sources.clone())).map_err(Error::without_place)?;
        warnings.extend(catalog.review(now, &touched)?);
        let files = catalog.sources.write_over(&now.sources, &secret_files, &mut warnings)?;
        Ok(Edited { catalog, files, warnings })
    }

    /// The first table for a host of ssh_config, which must not bring the default protocol in.
    pub(super) fn ssh_table(&self) -> InlineTable {
        let protocol = self.config.tables.defaults().iter().find_map(|it| it.protocol.as_ref());
        let other = protocol.filter(|it| it.value != Protocol::Ssh);
        InlineTable::from_iter(other.map(|_| ("protocol", "ssh")))
    }

    /// The source of a live host, and the keys that it gives.
    pub(super) fn live_table(&self, name: &str) -> Option<(&str, InlineTable)> {
        let live = self.config.tables.live_host(name)?;
        let document = live.text.parse::<DocumentMut>().ok()?;
        Some((
            &live.source,
            document.get("hosts")?.get(name)?.as_table()?.clone().into_inline_table(),
        ))
    }

    /// A host's tables, and what its source and ssh_config say of it, since those go by the name.
    fn copy(&self, tables: &HostTables, name: &str) -> Result<InlineTable, Error> {
        let live = self.live_table(name).map(|(_, table)| table);
        let mut table = match tables.places(name) {
            [] if live.is_none() => self.ssh_table(),
            places => tables.merged(places),
        };
        for (key, value) in live.into_iter().flatten() {
            let own = table.entry(key).or_insert(value.clone());
            if let (Value::InlineTable(own), Value::InlineTable(vars)) = (own, value) {
                vars.into_iter().for_each(|(key, value)| _ = own.entry(key).or_insert(value));
            }
        }
        let Ok((host, _)) = self.describe(name) else { return Ok(table) };
        if let Some(origin) = host.origin("ProxyCommand") {
            return Err(Error::Edit(format!(
                "a copy of {name} would lose its ProxyCommand; copy it at {origin}"
            )));
        }
        let keys = host.ssh.identity_files.iter().map(|path| path.display().to_string());
        for (key, value) in [
            ("address", Value::from(&host.address)),
            ("port", i64::from(host.port).into()),
            ("user", Value::from(&host.user)),
            ("identity", Array::from_iter(keys).into()),
            ("jump", Array::from_iter(&host.jump).into()),
        ] {
            let file = host.origin(key).and_then(Origin::path);
            if file.is_some_and(|file| !self.config.files().iter().any(|own| own == file)) {
                table.insert(key, value);
            }
        }
        Ok(table)
    }
}
