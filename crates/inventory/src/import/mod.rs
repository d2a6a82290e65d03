//! Importing the hosts of other programs.
//!
//! A reader turns its format into a [`Harvest`] and knows nothing else. Checking, naming, routes,
//! passwords, merging with an earlier import and the report are the same for all.

mod ansible;
mod asbru;
mod carry;
mod clusterssh;
mod commands;
mod csv;
mod harvest;
mod ledger;
pub(crate) mod live;
mod merge;
mod mremoteng;
mod naming;
mod passwords;
mod prose;
mod putty;
mod report;
mod securecrt;
mod source;
mod ssh_options;
mod table;
mod vet;
mod xml;
mod yaml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sessmux_secrets::{NewEntry, Secret};

use self::harvest::Harvest;
use self::ledger::Ledger;
use self::merge::Merge;
use self::passwords::Passwords;
pub use self::report::ImportReport;
use self::source::Source;
use crate::config::Sources;
use crate::file::lock;
use crate::replacement::{Care, Replacement};
use crate::{Environment, Error};

type Reader = fn(&Source) -> Result<Harvest, Error>;

const READERS: [(&str, Reader); 7] = [
    ("asbru", asbru::read),
    ("ansible", ansible::read),
    ("clusterssh", clusterssh::read),
    ("csv", csv::read),
    ("putty", putty::read),
    ("securecrt", securecrt::read),
    ("mremoteng", mremoteng::read),
];

/// What to import, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// One of [`Import::kinds`].
    pub kind: String,
    /// The other program's file or folder, which is only read.
    source: PathBuf,
    /// A config file other than the usual one.
    pub config: Option<PathBuf>,
    /// A new KeePass database for the passwords. Without one, they are asked for at each login.
    pub secrets: Option<PathBuf>,
    /// Replace what was edited or removed since an earlier import.
    pub force: bool,
}

/// An import that has been worked out and checked. Nothing is written yet.
pub struct PreparedImport {
    before: Sources,
    after: Sources,
    text: String,
    earlier: Ledger,
    ledger: Ledger,
    vault: Option<(PathBuf, Vec<NewEntry>)>,
    report: ImportReport,
}

impl Import {
    /// The names of the formats.
    pub fn kinds() -> impl Iterator<Item = &'static str> + Clone {
        READERS.iter().map(|(kind, _)| *kind)
    }

    /// One with no options set.
    pub fn new(kind: &str, source: &Path) -> Self {
        Self { kind: kind.into(), source: source.into(), config: None, secrets: None, force: false }
    }

    /// Reads the source and the config. This blocks. If the source is encrypted, `ask` is given the
    /// name of the password that opens it, and may have no answer.
    pub fn prepare(
        &self,
        environment: &Environment,
        ask: &dyn Fn(&str) -> Option<Secret>,
    ) -> Result<PreparedImport, Error> {
        let (_, read) = READERS.iter().find(|(kind, _)| *kind == self.kind).ok_or_else(|| {
            let advice = crate::error::suggest(&self.kind, Self::kinds());
            Error::Import(format!("cannot import {:?}; {advice}", self.kind))
        })?;
        let before = Sources::read(self.config.as_deref(), environment)?;
        let config = before.parse()?;
        let main = before.main_file().ok_or_else(|| {
            Error::Import("HOME is not set; name a config file with --config".into())
        })?;
        let path = environment.folder().join(&self.source);
        let path = path.canonicalize().map_err(|cause| Error::Read { path, cause })?;
        let ledger = Ledger::of(&main.with_file_name("conf.d"), &self.kind, &path)?;
        let secrets = self.secrets.as_ref().map(|path| environment.folder().join(path));
        let passwords = Passwords::new(secrets, &config, &ledger)?;

        let wants_passwords = passwords.has_new_vault();
        let harvest = read(&Source { path, environment, wants_passwords, ask })?;
        Merge::new(&before, &config, ledger, passwords, self.force).run(harvest.with_gates())
    }
}

impl PreparedImport {
    /// The text that its file in `conf.d` will have.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What comes over, and what does not.
    pub fn report(&self) -> &ImportReport {
        &self.report
    }

    /// The KeePass database that [`write`](Self::write) will make, and needs a password for.
    pub fn new_vault(&self) -> Option<&Path> {
        self.vault.as_ref().map(|(path, _)| path.as_path())
    }

    /// Writes the vault and then the hosts, each atomically. This blocks.
    pub fn write(&self, vault_password: Option<&Secret>) -> Result<(), Error> {
        if self.before != self.after {
            self.write_hosts(vault_password)?;
            self.ledger.write()?;
        }
        Ok(())
    }

    fn write_hosts(&self, vault_password: Option<&Secret>) -> Result<(), Error> {
        let _turn = self.before.main_file().and_then(|main| lock(main.parent()?));
        if self.before.reread()? != self.before {
            return Err(Error::Edit("the config was changed meanwhile; import again".into()));
        }
        self.ledger.begin(&self.earlier)?;
        if let Some((path, entries)) = &self.vault {
            let password = vault_password.filter(|it| !it.expose().is_empty());
            let password = password.ok_or_else(|| {
                Error::Import(format!("{} needs a password; give it one", path.display()))
            })?;
            sessmux_secrets::seal_vault(entries, password)
                .and_then(|bytes| Replacement::prepare(path, bytes, Care::Secret)?.commit_new())
                .map_err(|cause| Error::Write { path: path.clone(), cause })?;
        }
        let written = self.after.write_over(&self.before, &BTreeSet::new(), &mut Vec::new());
        if let (Err(_), Some(path)) = (&written, self.new_vault()) {
            // It would be in the way of the next try.
            _ = std::fs::remove_file(path);
        }
        written.map(drop)
    }
}
