//! An unlocked database.

use std::fmt;
use std::fs::Metadata;

use keepass::config::DatabaseVersion;
use keepass::db::{EntryRef, Value};
use zeroize::Zeroize;

use super::entry::{Entry, PASSWORD};
use super::file::Stamp;
use super::{VaultError, find, placeholder, totp};
use crate::Secret;

/// The current entries of a database, without their history. It is wiped when dropped.
pub struct Database {
    root: String,
    /// Sorted by path.
    entries: Vec<Entry>,
    stamp: Stamp,
    password: Option<Secret>,
}

impl Database {
    pub(super) fn new(mut all: keepass::Database, stamp: Stamp, password: Option<Secret>) -> Self {
        let (root, entries) = (all.root().name.clone(), current_entries(&all));
        wipe(&mut all);
        Self { root, entries, stamp, password }
    }

    /// A field of the entry with this path or title, with its placeholders filled in. The default
    /// is the password, and `totp` is the one-time code of this moment.
    pub fn field(&self, entry: &str, field: Option<&str>) -> Result<Secret, VaultError> {
        let (entry, field) = (self.find(entry)?, field.unwrap_or(PASSWORD));
        if field.eq_ignore_ascii_case("totp") {
            return totp::now(entry);
        }
        let value = placeholder::expand(&self.entries, entry, entry.field(field)?)?;
        if value.expose().is_empty() {
            // Sending it would only use up a login attempt.
            return Err(entry.fault(format!("the field {field:?} is empty; fill it in")));
        }
        Ok(value)
    }

    /// The text of the private key in an attachment. A lone key needs no name.
    pub fn key(&self, entry: &str, attachment: Option<&str>) -> Result<Secret, VaultError> {
        self.find(entry)?.key(attachment).cloned()
    }

    /// Whether `file` is still what this was read from.
    pub fn is_of(&self, file: &Metadata) -> bool {
        self.stamp == Stamp::of(file)
    }

    /// The password that unlocked it, for reading it again after a change.
    pub fn password(&self) -> Option<&Secret> {
        self.password.as_ref()
    }

    fn find(&self, name: &str) -> Result<&Entry, VaultError> {
        find::entry(&self.entries, &self.root, name)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Database({} entries)", self.entries.len())
    }
}

fn current_entries(all: &keepass::Database) -> Vec<Entry> {
    let bin = all.recycle_bin().map(|bin| bin.id());
    let is_kdb = matches!(all.config.version, DatabaseVersion::KDB(_));
    let (mut entries, mut left) = (Vec::new(), vec![(all.root().id(), String::new())]);
    while let Some((id, path)) = left.pop() {
        // KeePass 1 has no recycle bin, and puts deleted entries and old versions in Backup.
        let is_bin = Some(id) == bin || is_kdb && path == "/Backup";
        let Some(group) = all.group(id).filter(|_| !is_bin) else { continue };
        let own = group.entries().filter(|entry| !is_meta_info(entry));
        entries.extend(own.map(|entry| Entry::new(&path, &entry)));
        left.extend(group.groups().map(|child| (child.id(), format!("{path}/{}", child.name))));
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    entries
}

/// KeePass 1 keeps its own settings in such entries.
fn is_meta_info(entry: &EntryRef) -> bool {
    (entry.get_title(), entry.get_username(), entry.get_url())
        == (Some("Meta-Info"), Some("SYSTEM"), Some("$"))
}

/// The library wipes only the values that the database marks as protected.
fn wipe(all: &mut keepass::Database) {
    fn value<T: Zeroize>(value: &mut Value<T>) {
        if let Value::Unprotected(plain) = value {
            plain.zeroize();
        }
    }
    all.foreach_entry_mut(|mut entry| entry.fields.values_mut().for_each(value));
    all.foreach_attachment_mut(|mut attachment| value(&mut attachment.data));
}
