//! Where imported passwords go: into a new vault, or nowhere.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sessmux_secrets::NewEntry;

use super::ledger::{Ledger, Written};
use super::naming;
use super::report::counted;
use super::table::{Table, Value};
use crate::{Config, Error};

#[derive(Clone, Default)]
pub(super) struct Passwords {
    /// The name and path of the vault to make.
    new: Option<(String, PathBuf)>,
    /// The name of the source's own vault.
    own: Option<String>,
    /// The vaults of the config, and their files.
    known: BTreeMap<String, PathBuf>,
    /// Tables for `[vaults.NAME]`.
    added: Vec<(String, Table)>,
    entries: Vec<NewEntry>,
    /// How many stay in the vault of an earlier import, and how many will be asked for.
    kept: usize,
    pub(super) asked: usize,
}

/// Whose passwords they are.
pub(super) struct Owner<'a> {
    pub(super) group: &'a [String],
    pub(super) name: &'a str,
    pub(super) earlier: Option<&'a Written>,
}

impl Passwords {
    pub(super) fn new(
        file: Option<PathBuf>,
        config: &Config,
        ledger: &Ledger,
    ) -> Result<Self, Error> {
        let mut passwords = Self { known: config.vault_files(), ..Self::default() };
        let Some(file) = file else { return Ok(passwords) };
        let folder = file.parent().unwrap_or(&file);
        let folder =
            folder.canonicalize().map_err(|cause| Error::Write { path: file.clone(), cause })?;
        let file = folder.join(file.file_name().unwrap_or_default());
        if file.symlink_metadata().is_err() {
            passwords.new = Some((passwords.free_name(&file), file));
            return Ok(passwords);
        }
        // The same command again goes on with the vault that it made.
        let tables = ledger.hosts.values().chain(ledger.macros.values());
        let mut used = tables.flat_map(|it| it.passwords.values());
        match used.any(|(vault, _)| passwords.known.get(vault) == Some(&file)) {
            true => Ok(passwords),
            false => Err(Error::Import(format!(
                "{} exists, and is left as it is; give --secrets a new file",
                file.display()
            ))),
        }
    }

    pub(super) fn has_new_vault(&self) -> bool {
        self.new.is_some()
    }

    /// Takes on the source's own vault, unless the config has it.
    pub(super) fn adopt(&mut self, table: Table, file: &Path) {
        let known = self.known.iter().find(|(_, known)| *known == file);
        self.own = known.map(|(name, _)| name.clone());
        if self.own.is_none() {
            let name = self.free_name(file);
            self.own = Some(name.clone());
            self.added.push((name, table));
        }
    }

    fn free_name(&self, file: &Path) -> String {
        let stem = naming::clean(&file.file_stem().unwrap_or_default().to_string_lossy());
        let is_new = |name: &String| self.new.as_ref().is_some_and(|(new, _)| new == name);
        let mut names = naming::numbered(if stem.is_empty() { "vault" } else { &stem });
        names.find(|name| !self.known.contains_key(name) && !is_new(name)).unwrap_or_default()
    }

    /// Puts references in the place of the passwords of `table`, and says where each went.
    pub(super) fn settle(
        &mut self,
        table: &mut Table,
        owner: &Owner,
    ) -> BTreeMap<String, (String, String)> {
        let (user, mut places) = (table.text("user").map(String::from), BTreeMap::new());
        for (key, value) in &mut table.0 {
            let mut labels = naming::numbered(key);
            each_secret(value, &mut |secret| {
                let label = labels.next().unwrap_or_default();
                let place = self.place(secret, &label, owner, user.as_deref());
                places.extend(place.map(|place| (label, place)));
            });
        }
        places
    }

    fn place(
        &mut self,
        value: &mut Value,
        label: &str,
        owner: &Owner,
        user: Option<&str>,
    ) -> Option<(String, String)> {
        let earlier = owner.earlier.and_then(|it| it.passwords.get(label));
        let earlier = earlier.filter(|(vault, _)| self.known.contains_key(vault));
        let (vault, entry) = match (std::mem::replace(value, Value::ask()), &self.new, earlier) {
            (Value::Keepass(entry), ..) => {
                *value = reference(self.own.as_ref()?, &entry).into();
                return None;
            }
            (Value::Password(Some(password)), Some((vault, _)), _) => {
                let title = match label {
                    "password" => owner.name.into(),
                    _ => format!("{} ({label})", owner.name),
                };
                let mut entry = NewEntry::new(owner.group.into(), title, password);
                entry.user = user.filter(|_| label == "password").map(Into::into);
                let path = entry.path();
                self.entries.push(entry);
                (vault.clone(), path)
            }
            (_, _, Some(earlier)) => {
                self.kept += 1;
                earlier.clone()
            }
            _ => {
                self.asked += 1;
                return None;
            }
        };
        *value = reference(&vault, &entry).into();
        Some((vault, entry))
    }

    /// The `[vaults.NAME]` tables that the references need.
    pub(super) fn vaults(&self) -> Vec<(String, Table)> {
        let new = self.new.iter().filter(|_| !self.entries.is_empty()).map(|(name, file)| {
            (name.clone(), Table::default().with("path", Value::literal(&file.to_string_lossy())))
        });
        self.added.iter().cloned().chain(new).collect()
    }

    /// Sentences for the report.
    pub(super) fn totals(&self) -> impl Iterator<Item = String> {
        let new = self.new.as_ref().filter(|_| !self.entries.is_empty()).map(|(_, file)| {
            format!("{} in {}", counted(self.entries.len(), "password"), file.display())
        });
        let kept = (self.kept > 0).then(|| {
            format!(
                "{} in the vault of an earlier import; if any has changed, give --secrets a new file",
                counted(self.kept, "password")
            )
        });
        new.into_iter().chain(kept)
    }

    /// The file to make and its entries, if there are any.
    pub(super) fn into_vault(self) -> Option<(PathBuf, Vec<NewEntry>)> {
        Some((self.new?.1, self.entries)).filter(|(_, entries)| !entries.is_empty())
    }
}

fn reference(vault: &str, entry: &str) -> Table {
    Table::default().with("keepass", Value::literal(entry)).with("vault", vault)
}

fn each_secret(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Password(_) | Value::Keepass(_) => visit(value),
        Value::List(items) => items.iter_mut().for_each(|item| each_secret(item, visit)),
        Value::Table(table) => table.0.iter_mut().for_each(|(_, item)| each_secret(item, visit)),
        _ => {}
    }
}
