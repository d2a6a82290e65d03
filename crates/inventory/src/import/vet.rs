//! Trying each entry alone as a config, so that a bad one stops no other.

use std::path::Path;
use std::sync::Arc;

use super::commands;
use super::harvest::{Entry, Hop};
use super::table::{Table, Value};
use crate::inventory::Inventory;
use crate::pattern::{self, Target};
use crate::resolve::Resolver;
use crate::suspicion::looks_secret;
use crate::{Config, Environment, Error, Host, Origin, Purpose};

/// Without one of these, a host would lead somewhere else.
const VITAL: [&str; 7] =
    ["protocol", "address", "port", "user", "proxy", "proxy_password", "command"];

/// The options of a viewer may name a gateway or a proxy.
fn is_vital(key: &str, settings: &Table) -> bool {
    match settings.get(key) {
        Some(Value::Table(desktop)) if key == "desktop" => desktop.get("options").is_some(),
        _ => VITAL.contains(&key),
    }
}

pub(super) struct Vet {
    empty: Config,
    file: Arc<Path>,
}

impl Vet {
    /// `file` is where the tables will stand.
    pub(super) fn new(file: &Path, environment: &Environment) -> Self {
        Self { empty: Config::empty(environment), file: file.into() }
    }

    /// Drops the keys that the config would not take, or refuses the entry. Gives it resolved.
    pub(super) fn entry(&self, entry: &mut Entry, name: &str) -> Option<Host> {
        let hops = entry.jump.iter().filter_map(|hop| match hop {
            Hop::Named(hop) => pattern::parse_hop(hop).err(),
            Hop::Entry(_) => None,
        });
        if let Some(fault) = hops.into_iter().next() {
            entry.refuse(format!("its jump host: {fault}"));
        }
        while entry.refusal.is_none() {
            let (key, message) = match self.host(&entry.settings, name) {
                Ok(host) => return Some(host),
                Err(fault) => fault,
            };
            match key.filter(|key| !is_vital(key, &entry.settings)) {
                Some(key) => {
                    entry.settings.remove(&key);
                    entry.lost(format!("`{key}`: {message}"));
                }
                // The report names it, and joins the hosts that have one reason.
                None => {
                    entry.refuse(message.strip_prefix(&format!("for {name}, ")).unwrap_or(&message))
                }
            }
        }
        None
    }

    /// Whether the config would take a macro or a vault.
    pub(super) fn table(&self, section: &str, name: &str, table: &Table) -> Result<Config, Fault> {
        if let Some((key, _)) = commands::of(table).into_iter().find(|(_, it)| looks_secret(it)) {
            let message = "a local command holds a password; add it by hand, with a secret";
            return Err((Some(key.into()), message.into()));
        }
        let mut config = self.empty.clone();
        let added = config.add_text(&self.file, table.toml(section, name).into());
        added.map(|()| config).map_err(|error| blame(table, error))
    }

    fn host(&self, table: &Table, name: &str) -> Result<Host, Fault> {
        let config = self.table("hosts", name, table)?;
        let inventory = Inventory::new(&config, Arc::default(), Vec::new());
        Resolver::new(&inventory, Purpose::List)
            .resolve(&Target::named(name))
            .and_then(|host| config.check_rules(&host).and(config.check_log(&host)).map(|()| host))
            .map_err(|error| blame(table, error))
    }
}

/// The key at fault if there is one, and the message.
pub(super) type Fault = (Option<String>, String);

fn blame(table: &Table, error: Error) -> Fault {
    match error {
        Error::Invalid { origin: Origin::File { line, .. }, message } => {
            (table.key_at(line).map(Into::into), message)
        }
        other => (None, other.without_place().to_string()),
    }
}
