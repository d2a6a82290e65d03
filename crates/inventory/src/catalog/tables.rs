//! The host tables of all config files, with their comments and layout.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::comments::{erase, keep, sweep, without_gone_lines};
use crate::config::{Sources, typed};
use crate::range::{self, HOST_LIMIT};
use crate::{Error, names};

/// One table under `hosts`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// How many names it has.
    pub(super) size: usize,
    pub(super) file: usize,
    pub(super) key: String,
}

pub(super) struct HostTables {
    /// The main file is first, even if it does not exist yet.
    files: Vec<(PathBuf, DocumentMut)>,
    changed: BTreeSet<usize>,
    /// As they were read, and the nearest first.
    places: HashMap<String, Vec<Place>>,
}

/// The names that a table's key stands for.
pub(super) fn spell(key: &str) -> Result<BTreeSet<String>, Error> {
    let mut all = BTreeSet::new();
    for item in range::split_list(key) {
        all.extend(range::expand(item, HOST_LIMIT - all.len()).map_err(Error::Pattern)?);
    }
    all.iter().try_for_each(|name| names::check_host(name)).map_err(Error::Pattern)?;
    Ok(all)
}

impl HostTables {
    /// `sources` must be a valid config.
    pub(super) fn parse(sources: &Sources) -> Result<Self, Error> {
        let main = sources.main_file().ok_or_else(|| {
            Error::Edit("HOME is not set, so there is no config file; set it".into())
        })?;
        let mut files = Vec::new();
        if sources.texts.first().is_none_or(|(path, _)| *path != main) {
            files.push((main, DocumentMut::new()));
        }
        let mut places = HashMap::<_, Vec<_>>::new();
        for (path, text) in &sources.texts {
            // The whole error would quote a line, which may hold a password.
            let document =
                String::from_utf8_lossy(text).parse::<DocumentMut>().map_err(|error| {
                    Error::Edit(format!("cannot edit {}: {}", path.display(), error.message()))
                })?;
            let hosts = document.get("hosts").and_then(Item::as_table_like);
            for (key, _) in hosts.into_iter().flat_map(TableLike::iter) {
                let names = spell(key)?;
                let place = Place { size: names.len(), file: files.len(), key: key.into() };
                names
                    .into_iter()
                    .for_each(|name| places.entry(name).or_default().push(place.clone()));
            }
            files.push((path.clone(), document));
        }
        places.values_mut().for_each(|places| places.sort());
        Ok(Self { files, changed: BTreeSet::new(), places })
    }

    pub(super) fn places(&self, name: &str) -> &[Place] {
        self.places.get(name).map_or(&[], Vec::as_slice)
    }

    /// The table that has no other name.
    pub(super) fn own(&self, name: &str) -> Option<&Place> {
        self.places(name).first().filter(|place| place.size == 1)
    }

    /// What some tables set together. They come nearest first.
    pub(super) fn merged(&self, places: &[Place]) -> InlineTable {
        let mut all = InlineTable::new();
        for place in places.iter().rev() {
            let table = self.files[place.file].1["hosts"][&place.key].as_table_like();
            for (key, item) in table.into_iter().flat_map(TableLike::iter) {
                let Ok(value) = item.clone().into_value().map(typed::bare) else { continue };
                let value = match (key, all.get(key).cloned(), value) {
                    ("tags" | "triggers", Some(old), new) => {
                        Array::from_iter(items(new).chain(items(old))).into()
                    }
                    (
                        "desktop" | "vars" | "macros",
                        Some(Value::InlineTable(mut old)),
                        Value::InlineTable(new),
                    ) => {
                        old.extend(new);
                        old.into()
                    }
                    (_, _, value) => value,
                };
                all.insert(key, value);
            }
        }
        all
    }

    fn hosts(&mut self, file: usize) -> &mut Item {
        self.changed.insert(file);
        let mut empty = Table::new();
        empty.set_implicit(true);
        self.files[file].1.entry("hosts").or_insert(Item::Table(empty))
    }

    pub(super) fn table(&mut self, place: &Place) -> &mut Item {
        &mut self.hosts(place.file)[&place.key]
    }

    /// Adds a table at the end of a file.
    pub(super) fn append(&mut self, file: usize, key: &str, values: InlineTable) -> Place {
        let mut table = values.into_table();
        table.set_position(Some(isize::MAX));
        let is_inline = self.hosts(file).is_inline_table();
        let document = &mut self.files[file].1;
        let last_lines = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
        if !is_inline && !last_lines.is_empty() {
            table.decor_mut().set_prefix(last_lines + "\n\n");
            document.set_trailing("");
        }
        self.hosts(file).as_table_like_mut().map(|hosts| hosts.insert(key, Item::Table(table)));
        Place { size: 1, file, key: key.into() }
    }

    pub(super) fn remove(&mut self, place: &Place) {
        erase(self.hosts(place.file), &place.key);
    }

    /// Unsetting the last key of `a.port = 1` must not remove the host.
    pub(super) fn keep(&mut self, place: &Place) {
        keep(self.hosts(place.file), &place.key);
    }

    pub(super) fn path(&self, place: &Place) -> &Path {
        &self.files[place.file].0
    }

    /// Gives a table other names, and keeps its place.
    pub(super) fn rekey(&mut self, place: &Place, new: &str) -> Result<(), Error> {
        let path = self.path(place).to_owned();
        let Some(hosts) = self.hosts(place.file).as_table_like_mut() else { return Ok(()) };
        if hosts.contains_key(new) {
            return Err(Error::Edit(format!(
                "that would leave two tables named {new:?}; merge them in {}",
                path.display()
            )));
        }
        let rename = |key: &Key| match key.get() == place.key {
            true => Key::new(new)
                .with_leaf_decor(key.leaf_decor().clone())
                .with_dotted_decor(key.dotted_decor().clone()),
            false => key.clone(),
        };
        let keys: Vec<_> = hosts.iter().filter_map(|(key, _)| hosts.key(key)).map(rename).collect();
        let items = hosts.iter_mut().map(|(_, item)| std::mem::take(item));
        let all: Vec<_> = keys.into_iter().zip(items).collect();
        hosts.clear();
        all.into_iter().for_each(|(key, item)| _ = hosts.entry_format(&key).or_insert(item));
        Ok(())
    }

    /// `sources` with what has changed here.
    pub(super) fn render(&mut self, mut sources: Sources) -> Sources {
        for &file in &self.changed {
            let (path, document) = &mut self.files[file];
            sweep(&mut document["hosts"]);
            sources.change(path, &without_gone_lines(&document.to_string()));
        }
        sources
    }
}

fn items(value: Value) -> impl Iterator<Item = Value> {
    match value {
        Value::Array(list) => list.into_iter(),
        one => Array::from_iter([one]).into_iter(),
    }
}
