//! The KeePass database that Ásbrú takes fields from.

use std::cell::OnceCell;

use sessmux_secrets::{Database, Sealed, Secret, Vault};

use super::cipher::Cipher;
use super::record::Record;
use crate::import::source::Source;
use crate::import::table::Table;

pub(super) struct Keepass<'a> {
    settings: Record<'a>,
    source: &'a Source<'a>,
    opened: OnceCell<Result<Database, String>>,
}

impl<'a> Keepass<'a> {
    pub(super) fn new(defaults: Record<'a>, source: &'a Source) -> Self {
        Self { settings: defaults.child("keepass"), source, opened: OnceCell::new() }
    }

    pub(super) fn is_used(&self) -> bool {
        self.settings.flag("use_keepass") && !self.settings.text("database").is_empty()
    }

    /// Its master password is left out: kept beside the database, it would protect nothing.
    pub(super) fn table(&self) -> Option<Table> {
        let mut table = Table::default();
        table.set_literal("path", self.settings.text("database"));
        table.set_literal("keyfile", self.keyfile().unwrap_or_default());
        self.is_used().then_some(table)
    }

    /// A field that is no secret. The config cannot refer to those, so they are copied.
    pub(super) fn field(
        &self,
        entry: &str,
        field: &str,
        cipher: &Cipher,
    ) -> Result<String, String> {
        let database = self.opened.get_or_init(|| self.open(cipher)).as_ref()?;
        let value = database.field(entry, Some(field)).map_err(|error| error.to_string())?;
        Ok(value.expose().into())
    }

    fn keyfile(&self) -> Option<&str> {
        Some(self.settings.text("keyfile")).filter(|it| super::is_chosen_file(it))
    }

    fn open(&self, cipher: &Cipher) -> Result<Database, String> {
        if !self.is_used() {
            return Err("the source names no KeePass database".into());
        }
        let path = self.settings.text("database");
        let mut vault = Vault::new("of Ásbrú", path.into());
        vault.keyfile = self.keyfile().map(Into::into);
        let sealed = Sealed::read(&vault).map_err(|error| error.to_string())?;
        let stored = cipher.reveal(self.settings.text("password")).filter(|it| !it.is_empty());
        if let Some(Ok(database)) = stored.map(|it| sealed.unlock(Some(&Secret::new(it)))) {
            return Ok(database);
        }
        let password = (self.source.ask)(&format!("Password of {path}"));
        sealed.unlock(password.as_ref()).map_err(|error| error.to_string())
    }
}
