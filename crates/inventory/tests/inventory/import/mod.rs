//! Importing, from a source's bytes to the hosts that the config then has.

mod ansible;
mod asbru;
mod clusterssh;
mod csv;
mod merging;
mod mremoteng;
mod putty;
mod securecrt;

use std::path::Path;

use sessmux_inventory::{Error, Import};
use sessmux_secrets::{Database, Sealed, Secret, Vault};

use crate::home::Home;

const VAULT_PASSWORD: &str = "open sesame";

#[derive(Debug)]
struct Imported {
    toml: String,
    report: String,
}

impl Home {
    /// Imports a file or folder of this home.
    #[track_caller]
    fn import(&self, kind: &str, path: &str) -> Imported {
        self.try_import(&Import::new(kind, Path::new(path)), None).unwrap()
    }

    /// As with `--secrets`. `answer` is the password of the source, if it asks for one.
    #[track_caller]
    fn import_secrets(&self, kind: &str, path: &str, answer: Option<&str>) -> (Imported, Database) {
        let mut import = Import::new(kind, Path::new(path));
        import.secrets = Some(self.path("new.kdbx"));
        let imported = self.try_import(&import, answer).unwrap();
        let vault = Sealed::read(&Vault::new("new", self.path("new.kdbx"))).unwrap();
        (imported, vault.unlock(Some(&Secret::new(VAULT_PASSWORD.into()))).unwrap())
    }

    #[track_caller]
    fn import_error(&self, kind: &str, path: &str) -> String {
        self.try_import(&Import::new(kind, Path::new(path)), None).unwrap_err().to_string()
    }

    /// What is written must pass `check`.
    fn try_import(&self, import: &Import, answer: Option<&str>) -> Result<Imported, Error> {
        let ask = |_: &str| answer.map(|text| Secret::new(text.into()));
        let prepared = import.prepare(&self.environment, &ask)?;
        prepared.write(Some(&Secret::new(VAULT_PASSWORD.into())))?;
        self.load().unwrap().check().unwrap();
        Ok(Imported { toml: prepared.text().into(), report: prepared.report().text(true) })
    }
}
