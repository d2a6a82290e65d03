//! The `[vaults]` section, and which vault an entry is in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sessmux_secrets::{SecretSource, Vault, VaultItem};

use super::node::{Key, Node};
use super::secret::text;
use super::{Config, EntrySetting, SecretSetting};
use crate::error::suggest;
use crate::{Error, Located, Origin, StoredSecret, ValueError};

pub(super) type Vaults = BTreeMap<String, VaultSetting>;

/// Paths and the password are still templates.
#[derive(Clone)]
pub(super) struct VaultSetting {
    path: Located<String>,
    keyfile: Option<Located<String>>,
    key_only: bool,
    pub(super) password: Option<Located<SecretSetting>>,
    lock_after: Option<Duration>,
}

const KEYS: &[Key<VaultSetting>] = &[
    ("path", |it, node| text(node).map(|path| it.path = node.origin().holds(path))),
    ("keyfile", |it, node| text(node).map(|path| it.keyfile = Some(node.origin().holds(path)))),
    ("key_only", |it, node| node.boolean().map(|is_on| it.key_only = is_on)),
    ("password", |it, node| password(node).map(|secret| it.password = Some(secret))),
    ("lock_after", |it, node| node.duration().map(|time| it.lock_after = Some(time))),
];

pub(super) fn read(vaults: &mut Vaults, node: Node) -> Result<(), Error> {
    for table in node.entries()? {
        let path = Origin::Default.holds(String::new());
        let mut vault =
            VaultSetting { path, keyfile: None, key_only: false, password: None, lock_after: None };
        if !table.is_table() {
            return Err(table.wrong_type("a table, as in [vaults.work]"));
        }
        table.read_keys(&mut vault, KEYS)?;
        let fault = match &vault {
            _ if vault.path.value.is_empty() => "needs a `path`",
            VaultSetting { key_only: true, keyfile: None, .. } => "has `key_only`; set `keyfile`",
            VaultSetting { key_only: true, password: Some(_), .. } => {
                "has both `key_only` and `password`; remove one"
            }
            _ => {
                vaults.insert(table.key.into(), vault);
                continue;
            }
        };
        return Err(table.error(format!("the vault {:?} {fault}", table.key)));
    }
    Ok(())
}

fn password(node: Node) -> Result<Located<SecretSetting>, Error> {
    match SecretSetting::read(node)? {
        SecretSetting::Keepass(_) => Err(node.error(
            "a vault's password cannot be in a vault; use env, command, file or ask = true",
        )),
        secret => Ok(node.origin().holds(secret)),
    }
}

impl Config {
    /// The source of a field of a KeePass entry, the password by default. `entry` is no template.
    /// `vault` may be left out if there is only one, or only one in the main file.
    pub fn keepass(
        &self,
        entry: &str,
        field: Option<&str>,
        vault: Option<&str>,
    ) -> Result<SecretSource, ValueError> {
        let vault = self.vault(vault).map_err(ValueError)?;
        Ok(SecretSource::Keepass(VaultItem::new(vault, entry, field)))
    }

    pub(crate) fn vault(&self, name: Option<&str>) -> Result<Arc<Vault>, String> {
        let names = || self.vaults.keys().map(String::as_str);
        let found = match name {
            _ if self.vaults.is_empty() => {
                Err("no vault is defined; add [vaults.NAME] with the database's `path`".into())
            }
            Some(name) => self
                .vaults
                .get_key_value(name)
                .ok_or_else(|| format!("there is no vault {name:?}; {}", suggest(name, names()))),
            None => {
                // An import adds a vault in `conf.d`, which must not unsettle the user's own.
                let mut usual = self.vaults.iter().filter(|(_, vault)| {
                    self.vaults.len() == 1 || vault.path.origin.path() == self.main_file.as_deref()
                });
                usual.next().filter(|_| usual.next().is_none()).ok_or_else(|| {
                    let names = Vec::from_iter(names()).join(", ");
                    format!("there are several vaults; set `vault` to one of: {names}")
                })
            }
        };
        let (name, setting) = found?;
        // Filled in for no host, so that all hosts share one unlocking.
        let answers = BTreeMap::new();
        let values = self.values(None, &answers);
        let mut vault = Vault::new(name, values.path(&setting.path)?);
        vault.keyfile = setting.keyfile.as_ref().map(|path| values.path(path)).transpose()?;
        vault.lock_after = setting.lock_after.unwrap_or(vault.lock_after);
        if let Some(password) = &setting.password {
            vault.password = Some(values.secret(&StoredSecret(password.clone()))?);
        }
        vault.password.take_if(|_| setting.key_only);
        Ok(vault.into())
    }

    /// The database of each vault.
    pub(crate) fn vault_files(&self) -> BTreeMap<String, PathBuf> {
        let vaults = self.vaults.keys().filter_map(|name| self.vault(Some(name)).ok());
        vaults.map(|vault| (vault.name.clone(), vault.path.clone())).collect()
    }

    /// Finds the vault of every entry, even one that no host uses. Warns of missing files.
    pub(crate) fn check_vaults(&self) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        for (name, setting) in &self.vaults {
            let vault = self.vault(Some(name)).map_err(Error::Pattern)?;
            let keyfile = vault.keyfile.as_ref().zip(setting.keyfile.as_ref());
            let files = [(&vault.path, &setting.path)].into_iter().chain(keyfile);
            warnings.extend(files.filter(|(path, _)| !path.is_file()).map(|(path, setting)| {
                format!("{}: there is no file {}; check the path", setting.origin, path.display())
            }));
        }
        let in_secrets = self.secrets().filter_map(|secret| match &secret.value {
            SecretSetting::Keepass(entry) => Some(entry),
            _ => None,
        });
        for EntrySetting { vault, origin, .. } in in_secrets.chain(self.tables.stored_keys()) {
            self.vault(vault.as_deref()).map_err(|message| origin.error(message))?;
        }
        Ok(warnings)
    }
}
