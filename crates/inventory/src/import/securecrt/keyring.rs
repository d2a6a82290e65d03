//! Opens stored secrets, and asks for the config passphrase once if that takes one.

use std::collections::HashMap;

use sessmux_secrets::Secret;

use super::cipher::{self, Key, Salt, Sealed};
use crate::Error;
use crate::import::harvest::Entry;
use crate::import::source::{Source, fault};
use crate::import::table::Value;

/// Each key takes a tenth of a second or more. The values of one config share a salt.
const KEY_LIMIT: usize = 1000;

pub(super) struct Keyring<'a> {
    source: &'a Source<'a>,
    /// Set once it has been asked for.
    answer: Option<Option<Secret>>,
    /// By whether they are of the answer, and by salt.
    keys: HashMap<(bool, Option<Salt>), Key>,
    has_opened: bool,
}

impl<'a> Keyring<'a> {
    pub(super) fn new(source: &'a Source<'a>) -> Self {
        Self { source, answer: None, keys: HashMap::new(), has_opened: false }
    }

    /// Fails with the cause and the next step.
    pub(super) fn open(&mut self, text: &str) -> Result<Secret, String> {
        let damaged = || "it is damaged or of an unknown form; set it by hand".to_owned();
        let Some(sealed) = Sealed::parse(text) else {
            return cipher::open_old(text).ok_or_else(damaged);
        };
        if let Some(secret) = self.attempt(&sealed, false)? {
            return Ok(secret);
        } else if !self.source.wants_passwords {
            return Err("it needs the config passphrase; import with --secrets".into());
        }
        match self.answer.get_or_insert_with(|| (self.source.ask)("SecureCRT config passphrase")) {
            Some(_) => self.attempt(&sealed, true)?.ok_or_else(damaged),
            None => Err("it needs the config passphrase; import on a terminal, or set SESSMUX_IMPORT_PASSWORD".into()),
        }
    }

    /// The value for a password that is stored as `text`, unless that is empty.
    pub(super) fn password(&mut self, text: &str, entry: &mut Entry) -> Option<Value> {
        if text.is_empty() {
            return None;
        } else if !self.source.wants_passwords {
            return Some(Value::Password(None));
        }
        match self.open(text) {
            Ok(secret) => (!secret.expose().is_empty()).then_some(Value::Password(Some(secret))),
            Err(why) => {
                entry.lost(format!("a stored password: {why}"));
                Some(Value::Password(None))
            }
        }
    }

    /// A mistyped passphrase ends the import, which would otherwise have to be done twice.
    pub(super) fn check(&self) -> Result<(), Error> {
        match matches!(self.answer, Some(Some(_))) && !self.has_opened {
            true => Err(fault(&self.source.path, "the config passphrase is wrong; try again")),
            false => Ok(()),
        }
    }

    fn attempt(&mut self, sealed: &Sealed, with_answer: bool) -> Result<Option<Secret>, String> {
        let id = (with_answer, sealed.salt);
        if self.keys.len() >= KEY_LIMIT && !self.keys.contains_key(&id) {
            return Err(format!(
                "it is past the limit of {KEY_LIMIT} keys; import one folder at a time"
            ));
        }
        let answer = self.answer.iter().flatten().find(|_| with_answer).map_or("", Secret::expose);
        let secret = sealed
            .open(self.keys.entry(id).or_insert_with(|| cipher::key(answer, sealed.salt.as_ref())));
        self.has_opened |= secret.is_some();
        Ok(secret)
    }
}
