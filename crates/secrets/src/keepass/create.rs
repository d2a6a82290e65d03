//! Making a new database.

use std::collections::HashMap;
use std::io;

use keepass::config::{DatabaseConfig, KdfConfig};
use keepass::db::GroupId;
use keepass::{Database, DatabaseKey};

use super::entry::PASSWORD;
use crate::Secret;

/// The second setting that RFC 9106 recommends for Argon2. The library's own has only 1 MiB.
const ARGON2_MEMORY: u64 = 64 << 20;
const ARGON2_PASSES: u64 = 3;

/// An entry for a new database.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewEntry {
    group: Vec<String>,
    title: String,
    /// The name that the password belongs to.
    pub user: Option<String>,
    /// Stored as a protected field.
    password: Secret,
}

impl NewEntry {
    /// One with no user. `group` has the outermost first, and no other entry there may have `title`.
    pub fn new(group: Vec<String>, title: String, password: Secret) -> Self {
        Self { group, title, user: None, password }
    }

    /// What finds it again, whatever other entries have its title.
    pub fn path(&self) -> String {
        self.group.iter().chain([&self.title]).map(|part| format!("/{part}")).collect()
    }
}

/// The bytes of a KDBX 4 database that holds `entries`. This blocks.
pub fn seal_vault(entries: &[NewEntry], password: &Secret) -> io::Result<Vec<u8>> {
    let mut config = DatabaseConfig::default();
    if let KdfConfig::Argon2 { iterations, memory, .. } = &mut config.kdf_config {
        (*iterations, *memory) = (ARGON2_PASSES, ARGON2_MEMORY);
    }
    let mut database = Database::with_config(config);
    database.root_mut().name = "sessmux".into();
    let mut groups = HashMap::<&[String], GroupId>::from([(&[][..], database.root().id())]);
    let lost = || io::Error::other("a group has gone missing");
    for new in entries {
        for depth in 1..=new.group.len() {
            if !groups.contains_key(&new.group[..depth]) {
                let mut parent =
                    database.group_mut(groups[&new.group[..depth - 1]]).ok_or_else(lost)?;
                let mut group = parent.add_group();
                group.name.clone_from(&new.group[depth - 1]);
                groups.insert(&new.group[..depth], group.id());
            }
        }
        let mut group = database.group_mut(groups[&new.group[..]]).ok_or_else(lost)?;
        let mut entry = group.add_entry();
        entry.set_unprotected("Title", &new.title);
        entry.set_unprotected("UserName", new.user.as_deref().unwrap_or_default());
        entry.set_protected(PASSWORD, new.password.expose());
    }
    let mut bytes = Vec::new();
    let key = DatabaseKey::new().with_password(password.expose());
    database.save(&mut bytes, key).map_err(io::Error::other)?;
    Ok(bytes)
}
