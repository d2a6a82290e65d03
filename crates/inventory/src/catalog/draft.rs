//! The steps that edits are made of.

use std::collections::BTreeSet;
use std::path::PathBuf;

use toml_edit::{InlineTable, Item, Value};

use super::Catalog;
use super::comments::{erase, put};
use super::edit::Values;
use super::tables::{HostTables, Place, spell};
use crate::config::typed;
use crate::{Error, Protocol, fold_names, names};

/// The inner keys of these add up, where a secret's table is replaced whole.
const ADDITIVE: [&str; 3] = ["desktop", "vars", "macros"];

/// An edit under way.
pub(super) struct Draft<'a> {
    pub(super) now: &'a Catalog,
    pub(super) tables: HostTables,
    /// The tables of the catalog that the user saw, if the files have changed since.
    pub(super) seen: Option<HostTables>,
    /// The hosts that may change.
    pub(super) touched: BTreeSet<String>,
    /// The files that get a secret in plain text.
    pub(super) secret_files: BTreeSet<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Draft<'_> {
    /// Fails unless each name is free.
    pub(super) fn claim(&mut self, key: &str) -> Result<(), Error> {
        for name in spell(key)? {
            if let Some(origin) = self.now.definition(&name) {
                return Err(Error::Edit(format!(
                    "{name} is already defined at {origin}; change that one, or choose another name"
                )));
            }
            self.touched.insert(name);
        }
        Ok(())
    }

    /// Fails unless the host exists, and these keys of it, or else all, are as the user saw them.
    pub(super) fn check_unchanged(&self, name: &str, keys: Option<Values>) -> Result<(), Error> {
        if self.now.definition(name).is_none() {
            let known = self.now.entries().iter().map(|entry| entry.name.as_str());
            let advice = crate::nearest(name, known)
                .map_or("`sessmux hosts` lists them".into(), |near| {
                    format!("did you mean {near}?")
                });
            return Err(Error::NoMatch(format!("there is no host {name}; {advice}")));
        }
        let Some(seen) = &self.seen else { return Ok(()) };
        let [before, after] = [seen, &self.tables].map(|tables| {
            let mut table = tables.merged(tables.places(name));
            table
                .retain(|key, _| keys.is_none_or(|it| it.iter().any(|(own, _)| outer(own) == key)));
            table.sort_values();
            table.to_string()
        });
        if before != after {
            return Err(Error::Edit(format!(
                "{name} was changed in the config meanwhile, and is left as it is; look at it again"
            )));
        }
        Ok(())
    }

    pub(super) fn tables_to_set(&mut self, key: &str, values: Values) -> Result<Vec<Place>, Error> {
        let names = spell(key)?;
        names.iter().try_for_each(|name| self.check_unchanged(name, Some(values)))?;
        self.touched.extend(names.iter().cloned());
        let first = names.first().map_or(&[][..], |name| self.tables.places(name));
        if let Some(place) = first.iter().find(|place| place.size > 1 && place.key == key) {
            return Ok(vec![place.clone()]);
        }
        let mut places = Vec::new();
        for name in &names {
            let (own, all) = (self.tables.own(name).cloned(), self.tables.places(name));
            let (nearest, shared) = (all.first().cloned(), &all[usize::from(own.is_some())..]);
            let unset = values.iter().filter(|(_, text)| text.is_empty()).map(|(key, _)| unit(key));
            for key in unset.filter(|key| !self.sets(own.as_slice(), key)) {
                if let Some((source, _)) =
                    self.now.live_table(name).filter(|(_, it)| has_key(it, key))
                {
                    return Err(Error::Edit(format!(
                        "{name} takes {key} from the source {source}; unset it there, or give {name} another value"
                    )));
                }
                if let Some(range) = shared.iter().find(|it| self.sets(&[(*it).clone()], key)) {
                    return Err(Error::Edit(format!(
                        "{name} takes {key} from {}; unset it there, or give {name} another value",
                        range.key
                    )));
                }
            }
            if own.is_some() || values.iter().all(|(_, text)| text.is_empty()) {
                places.extend(own);
                continue;
            }
            let has_table = self.now.config.tables.definition(name).is_some();
            let table = if has_table { InlineTable::new() } else { self.now.ssh_table() };
            places.push(self.tables.append(nearest.map_or(0, |it| it.file), name, table));
        }
        Ok(places)
    }

    fn sets(&self, places: &[Place], key: &str) -> bool {
        has_key(&self.tables.merged(places), key)
    }

    pub(super) fn fill(&mut self, place: &Place, values: Values) -> Result<(), Error> {
        for (at, (key, text)) in values.iter().enumerate() {
            let overlaps =
                |own: &str| unit(own) == unit(key) || own == outer(key) || outer(own) == key;
            if values[..at].iter().any(|(own, _)| overlaps(own)) {
                return Err(Error::Edit(format!("{} is given twice; give it once", unit(key))));
            }
            if text.is_empty() {
                unset(self.tables.table(place), &place.key, key)?;
                continue;
            }
            let (value, outer) = (typed::parse(key, text)?, outer(key));
            self.note_secret(place, outer, &value);
            let table = self.tables.table(place);
            match value {
                Value::InlineTable(new)
                    if unit(key) != outer && table.get(outer).is_some_and(Item::is_table_like) =>
                {
                    new.into_iter().for_each(|(inner, it)| put(&mut table[outer], &inner, it));
                }
                value => put(table, outer, value),
            }
        }
        self.tables.keep(place);
        Ok(())
    }

    /// For each value that is written.
    pub(super) fn note_secret(&mut self, place: &Place, key: &str, value: &Value) {
        if !typed::has_plain_secret(key, value) {
            return;
        }
        self.secret_files.insert(self.tables.path(place).into());
        let what = if value.is_str() { format!("the {key}") } else { format!("a secret of {key}") };
        let warning =
            format!("{what} is saved in plain text; {{ env = \"NAME\" }} or a vault is safer");
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn rename(&mut self, old: &str, new: &str, values: Values) -> Result<(), Error> {
        names::check_host(new).map_err(Error::Pattern)?;
        if let Some(live) = self.now.config.tables.live_host(old) {
            return Err(Error::Edit(format!(
                "{old} takes its name from the source {}; rename it there",
                live.source
            )));
        }
        let place = match (self.tables.places(old), self.now.ssh_config.definition(old)) {
            ([place], None) if place.size == 1 => place.clone(),
            _ => {
                return Err(Error::Edit(format!(
                    "{old} takes its name from a range or from ssh_config; add a host of the new \
                     name, or rename it there"
                )));
            }
        };
        self.claim(new)?;
        self.tables.rekey(&place, new)?;
        // An address that follows the name would lead to another machine.
        let renamed = self.now.edited(self.tables.render(self.now.sources.clone()));
        let address = |catalog: &Catalog, name| {
            let (host, _) = catalog.describe(name).ok()?;
            (host.protocol != Protocol::Local).then_some(host.address)
        };
        if let Some(before) = address(self.now, old)
            && !values.iter().any(|(key, _)| key == "address")
            && renamed.ok().and_then(|it| address(&it, new)).is_some_and(|after| after != before)
        {
            self.warnings.push(format!("{new} keeps the address {before}"));
            put(self.tables.table(&Place { key: new.into(), ..place }), "address", before.into());
        }
        Ok(())
    }

    pub(super) fn narrow(&mut self, place: &Place, gone: &BTreeSet<String>) -> Result<(), Error> {
        let rest = &spell(&place.key)? - gone;
        if rest.is_empty() {
            self.tables.remove(place);
            return Ok(());
        }
        let folded = Some(fold_names(rest.iter().map(String::as_str)));
        let folded = folded.filter(|key| spell(key).is_ok_and(|names| names == rest));
        self.tables.rekey(place, &folded.unwrap_or_else(|| Vec::from_iter(rest).join(",")))
    }
}

fn has_key(table: &InlineTable, key: &str) -> bool {
    match key.split_once('.') {
        Some((outer, inner)) => table
            .get(outer)
            .and_then(Value::as_inline_table)
            .is_some_and(|it| it.contains_key(inner)),
        None => table.contains_key(key),
    }
}

fn unset(table: &mut Item, host: &str, key: &str) -> Result<(), Error> {
    let Some((outer, inner)) = key.split_once('.') else {
        erase(table, key);
        return typed::check_key(key);
    };
    let Some(old) = table.get(outer) else { return typed::check_key(key) };
    if ADDITIVE.contains(&outer) {
        erase(&mut table[outer], inner);
        return Ok(());
    }
    let mut rest = match old.clone().into_value().map(typed::bare) {
        Ok(Value::InlineTable(old)) if old.contains_key(inner) => old,
        _ => {
            return Err(Error::Edit(format!(
                "{host} sets {outer}, but no {key}; `{outer}=` unsets all of it"
            )));
        }
    };
    rest.remove(inner);
    // A KeePass entry is still one without its `field`.
    match typed::parse(outer, &rest.to_string()).is_ok() {
        true => erase(&mut table[outer], inner),
        false => erase(table, outer),
    }
    Ok(())
}

/// What setting a key replaces: `vars.rack` itself, but `password` for `password.env`.
pub(super) fn unit(key: &str) -> &str {
    if ADDITIVE.contains(&outer(key)) { key } else { outer(key) }
}

/// `vars` of `vars.rack`.
fn outer(key: &str) -> &str {
    key.split_once('.').map_or(key, |(outer, _)| outer)
}
