//! The hosts of a source at one moment, checked as an import would check them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{LiveSource, cache};
use crate::import::harvest::{Entry, Harvest};
use crate::import::merge::slot::{self, Fate, Slot};
use crate::import::report::{counted, visible};
use crate::import::table::Value;
use crate::import::vet::Vet;
use crate::import::{commands, naming};
use crate::{Environment, fold_names};

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Snapshot {
    pub(super) taken: Duration,
    /// The TOML of each host, which holds no password.
    pub(crate) hosts: BTreeMap<String, String>,
    /// The names or places that cannot be used, and why.
    pub(crate) refused: BTreeMap<String, String>,
    /// Hosts that it once had, and that the user has a table for.
    pub(crate) gone: BTreeSet<String>,
}

impl Snapshot {
    pub(super) fn of(harvest: Harvest, source: &LiveSource, environment: &Environment) -> Self {
        let vet = Vet::new(source.origin.path().unwrap_or("".as_ref()), environment);
        let names = names(&harvest.entries, &source.prefix);
        let mut demand = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *demand.entry(name).or_default() += 1);
        let place = |(mut entry, name): (Entry, &String)| {
            // A number would pass to another machine when one of them goes.
            if demand[name.as_str()] > 1 {
                entry.refuse("several hosts come to this name; rename one");
            }
            // Whoever can name a machine in the cloud must not run anything here.
            if !commands::of(&entry.settings).is_empty() {
                entry.refuse("it would run a local command; import it instead");
            }
            entry.settings.0.retain(|(_, value)| !matches!(value, Value::Password(_)));
            // Whatever `[defaults]` says.
            if entry.settings.get("protocol").is_none() {
                entry.settings.set("protocol", "ssh");
            }
            slot::pin_address(&mut entry, name);
            vet.entry(&mut entry, name);
            Slot::new(entry, name.clone(), Fate::Written)
        };
        let mut slots = Vec::from_iter(harvest.entries.into_iter().zip(&names).map(place));
        slot::settle_routes(&mut slots);
        let mut snapshot = Self { taken: cache::now(), ..Self::default() };
        for slot in slots {
            match &slot.entry.refusal {
                None => {
                    snapshot.hosts.insert(slot.name.clone(), slot.table().toml("hosts", &slot.name))
                }
                Some(why) if slot.entry.name.is_empty() => {
                    snapshot.refused.insert(visible(&slot.subject()), visible(why))
                }
                Some(why) => snapshot.refused.insert(slot.name.clone(), visible(why)),
            };
        }
        snapshot
    }

    /// Takes over from `old`. Gives a warning if it refuses hosts that `old` did not.
    pub(super) fn succeed(
        &mut self,
        old: Option<&Self>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Option<String> {
        let names =
            old.iter().flat_map(|it| it.hosts.keys().chain(it.refused.keys()).chain(&it.gone));
        self.gone =
            names.filter(|it| !self.hosts.contains_key(*it) && is_wanted(it)).cloned().collect();
        let is_new = |name: &&String| old.is_none_or(|it| !it.refused.contains_key(*name));
        let count = self.refused.keys().filter(is_new).count();
        (count > 0)
            .then(|| format!("{} left out; `sessmux check` tells why", counted(count, "host")))
    }

    /// A line for each reason that hosts are left out for.
    pub(crate) fn refusals(&self) -> impl Iterator<Item = String> {
        let mut reasons = BTreeMap::<&str, Vec<&str>>::new();
        self.refused.iter().for_each(|(name, why)| reasons.entry(why).or_default().push(name));
        reasons.into_iter().map(|(why, names)| format!("{} left out: {why}", fold_names(names)))
    }
}

/// Jump hosts that are not in the source come last, keep their names if they can, and get no prefix.
fn names(entries: &[Entry], prefix: &str) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |entry: &Entry| {
        let wanted = naming::wanted(entry);
        let name = match entry.id == entry.name {
            true if entry.name.is_empty() => String::new(),
            true if prefix.is_empty() => wanted,
            true => naming::clean(&format!("{prefix}{wanted}")),
            false => naming::numbered(&wanted).find(|it| !taken.contains(it)).unwrap_or_default(),
        };
        taken.insert(name.clone());
        name
    };
    entries.iter().map(name).collect()
}
