//! Finds the master password, asking for it once, and opens what it protects.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sessmux_secrets::Secret;

use super::cipher::{self, Scheme};
use crate::Error;
use crate::import::harvest::Entry;
use crate::import::source::{Source, fault};
use crate::import::table::Value;

/// What mRemoteNG encrypts with until the user sets a master password.
const BUILT_IN: &str = "mR3m";
/// For all passwords of a file, each of which has a salt of its own. This takes minutes.
const TOTAL_ROUND_LIMIT: u64 = 500_000_000;
/// mRemoteNG's default.
const QUICK_ROUNDS: u32 = 1000;
const NO_ANSWER: &str =
    "it needs the master password; import on a terminal, or set SESSMUX_IMPORT_PASSWORD";

pub(super) struct Keyring<'a> {
    source: &'a Source<'a>,
    path: &'a Path,
    pub(super) scheme: Scheme,
    /// Once it is settled: the master password, or why there is none.
    master: Option<Result<Secret, String>>,
    /// A folder's password serves many connections.
    opened: HashMap<String, Option<Secret>>,
}

impl<'a> Keyring<'a> {
    pub(super) fn new(source: &'a Source<'a>, path: &'a Path) -> Self {
        Self { source, path, scheme: Scheme::Cbc, master: None, opened: HashMap::new() }
    }

    /// The XML of a file that is encrypted as a whole.
    pub(super) fn open_file(&mut self, text: &str) -> Result<Secret, Error> {
        if cipher::decode(text).is_none() {
            return Err(fault(self.path, "its encrypted text is damaged; export it again"));
        }
        self.unlock(text)?.map_err(|why| fault(self.path, why))
    }

    /// Gets ready to open `passwords`. `marker` is a text that the file holds to try a password on.
    pub(super) fn prepare<'t>(
        &mut self,
        marker: &str,
        passwords: impl Iterator<Item = &'t str>,
    ) -> Result<(), Error> {
        if !self.source.wants_passwords {
            return Ok(());
        }
        let count = HashSet::<_>::from_iter(passwords.filter(|it| !it.is_empty())).len();
        if matches!(self.scheme, Scheme::Gcm { rounds } if u64::from(rounds) * count as u64 > TOTAL_ROUND_LIMIT)
        {
            let limit = format!(
                "its passwords are past the limit of {TOTAL_ROUND_LIMIT} key rounds in all"
            );
            return Err(fault(
                self.path,
                limit + "; lower the iterations in mRemoteNG's security options",
            ));
        }
        if count > 0 && self.master.is_none() && cipher::decode(marker).is_some() {
            _ = self.unlock(marker)?;
        }
        Ok(())
    }

    /// The value for a password that is stored as `text`, unless that is empty.
    pub(super) fn password(&mut self, text: &str, entry: &mut Entry) -> Option<Value> {
        if text.is_empty() {
            return None;
        } else if !self.source.wants_passwords {
            return Some(Value::Password(None));
        }
        let secret =
            self.open(text).inspect_err(|why| entry.lost(format!("a stored password: {why}"))).ok();
        secret.as_ref().is_none_or(|it| !it.expose().is_empty()).then_some(Value::Password(secret))
    }

    /// Never asks. Fails with the cause and the next step.
    pub(super) fn open(&mut self, text: &str) -> Result<Secret, String> {
        let master =
            self.master.as_ref().map_or(Ok(BUILT_IN), |it| it.as_ref().map(Secret::expose))?;
        let secret =
            self.opened.entry(text.into()).or_insert_with(|| self.scheme.open(text, master));
        secret.clone().ok_or_else(|| "it is damaged; set it by hand".into())
    }

    /// For a check that is not worth a wait, unless the password is opened anyway.
    pub(super) fn open_if_quick(&mut self, text: &str) -> Option<Secret> {
        let is_slow = matches!(self.scheme, Scheme::Gcm { rounds } if rounds > QUICK_ROUNDS);
        (self.source.wants_passwords || !is_slow).then(|| self.open(text).ok()).flatten()
    }

    /// Settles the master password by opening `text`. A wrong answer ends the import.
    fn unlock(&mut self, text: &str) -> Result<Result<Secret, String>, Error> {
        let attempt = |master: Secret| Some((self.scheme.open(text, master.expose())?, master));
        let outcome = match (&self.scheme, attempt(Secret::new(BUILT_IN.into()))) {
            (_, Some(found)) => Ok(found),
            (Scheme::Unsupported(name), _) => Err(format!(
                "{name} is not supported; choose AES and GCM in mRemoteNG's security options"
            )),
            _ => match (self.source.ask)("mRemoteNG master password").map(attempt) {
                Some(Some(found)) => Ok(found),
                Some(None) => {
                    return Err(fault(
                        self.path,
                        "the master password is wrong, or the file is damaged; try again",
                    ));
                }
                None => Err(NO_ANSWER.into()),
            },
        };
        self.master = Some(outcome.clone().map(|(_, master)| master));
        Ok(outcome.map(|(plain, _)| plain))
    }
}
