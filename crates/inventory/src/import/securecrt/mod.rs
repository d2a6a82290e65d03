//! SecureCRT: its Config folder or any part of Sessions in it, and its XML exports.

mod cipher;
mod export;
mod fields;
mod folder;
mod keyring;
mod logon;
mod route;
mod session;
mod ssh;
mod terminal;

use std::collections::HashMap;

use self::fields::Fields;
use self::keyring::Keyring;
use super::harvest::{Entry, Harvest};
use super::source::{self, Source};
use crate::Error;

/// What sessions refer to.
#[derive(Default)]
struct Shared<'a> {
    global: Fields<'a>,
    ssh2: Fields<'a>,
    /// These two are by their names in lower case.
    credentials: HashMap<String, Fields<'a>>,
    firewalls: HashMap<String, Fields<'a>>,
}

/// Takes sessions one at a time, since each has hundreds of fields.
struct Reader<'a> {
    shared: Shared<'a>,
    keyring: Keyring<'a>,
    harvest: Harvest,
}

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    if source.path.is_dir() {
        return folder::read(source);
    }
    let text = source::text(&source.path)?;
    if text.trim().is_empty() {
        return Err(source::fault(&source.path, "it is empty; export it again"));
    }
    match text.trim_start().starts_with('<') {
        true => export::read(source, &text),
        false => {
            Fields::of_ini(&text)
                .map_err(|line| source::fault_at(&source.path, line, fields::BAD_LINE))?;
            folder::read(source)
        }
    }
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source<'a>, shared: Shared<'a>) -> Self {
        Self { shared, keyring: Keyring::new(source), harvest: Harvest::default() }
    }

    fn add(&mut self, group: &[String], name: &str, fields: &Fields) {
        // New sessions start as copies of these.
        let is_template =
            name == "Default" || name.starts_with("Default_") && fields.text("Hostname").is_empty();
        if !(group.is_empty() && is_template) {
            let mut entry = Entry::new(group.into(), name);
            session::convert(&mut entry, fields, &self.shared, &mut self.keyring);
            self.harvest.entries.push(entry);
        }
    }

    fn finish(mut self, source: &Source) -> Result<Harvest, Error> {
        self.keyring.check()?;
        if self.harvest.entries.is_empty() {
            let advice = "name SecureCRT's Config folder, or an export that includes sessions";
            return Err(source::fault(&source.path, format!("it holds no sessions; {advice}")));
        }
        route::link_jumps(&mut self.harvest.entries);
        Ok(self.harvest)
    }
}
