//! The hosts that the config and ssh_config define together, before any is resolved.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::config::{Setting, Settings, Tables, lineage};
use crate::ssh_config::SshConfig;
use crate::{Config, Environment, Error, Host, Located, Origin, natural_order};

pub(crate) struct Inventory<'a> {
    pub(crate) config: &'a Config,
    pub(crate) environment: &'a Environment,
    pub(crate) ssh_config: Arc<SshConfig>,
    pub(crate) secret_variables: Arc<[String]>,
    tables: &'a Tables,
    for_strangers: Vec<Settings>,
    // Naming one host needs neither of these.
    names: OnceCell<Vec<String>>,
    labels: OnceCell<BTreeMap<String, Vec<String>>>,
}

/// The tables that apply to one name, nearest first. ssh_config ranks between the two lists.
#[derive(Default)]
pub(crate) struct Layers<'a> {
    /// Its own tables and its groups.
    pub(crate) upper: Vec<&'a Settings>,
    /// How many of `upper` are its own.
    pub(crate) own: usize,
    /// The defaults.
    pub(crate) lower: Vec<&'a Settings>,
    pub(crate) group: Option<&'a Located<String>>,
}

impl<'a> Inventory<'a> {
    pub(crate) fn read(config: &'a Config) -> Result<Self, Error> {
        let ssh_config = SshConfig::read(&config.environment)?;
        config.live();
        Ok(Self::new(config, ssh_config.into(), config.secret_variables()))
    }

    pub(crate) fn new(
        config: &'a Config,
        ssh_config: Arc<SshConfig>,
        secret_variables: Vec<String>,
    ) -> Self {
        Self {
            config,
            environment: &config.environment,
            ssh_config,
            secret_variables: secret_variables.into(),
            tables: &config.tables,
            for_strangers: config.tables.defaults().iter().map(Settings::for_strangers).collect(),
            names: OnceCell::new(),
            labels: OnceCell::new(),
        }
    }

    /// Where `name` is defined, if it is in the inventory.
    pub(crate) fn definition(&self, name: &str) -> Option<&Origin> {
        self.tables.definition(name).or_else(|| self.ssh_config.definition(name))
    }

    pub(crate) fn has_table(&self, name: &str) -> bool {
        self.tables.definition(name).is_some()
    }

    /// Every name, in natural order.
    pub(crate) fn names(&self) -> &[String] {
        self.names.get_or_init(|| {
            let all = self.tables.names().chain(self.ssh_config.names());
            let mut names: Vec<String> = all.map(Into::into).collect();
            names.sort_unstable_by(|a, b| natural_order(a, b));
            names.dedup();
            names
        })
    }

    /// The members of each tag and group.
    pub(crate) fn labels(&self) -> &BTreeMap<String, Vec<String>> {
        self.labels.get_or_init(|| {
            let mut labels = BTreeMap::<_, Vec<_>>::new();
            for name in self.names() {
                let layers = self.layers(name);
                let groups = layers.group.into_iter().flat_map(|group| lineage(&group.value));
                for label in layers.tags().chain(groups) {
                    labels.entry(label.into()).or_default().push(name.clone());
                }
            }
            labels
        })
    }

    pub(crate) fn layers(&self, name: &str) -> Layers<'_> {
        let is_known = self.definition(name).is_some();
        let defaults = if is_known { self.tables.defaults() } else { &self.for_strangers };
        Layers::of(self.tables, name, defaults)
    }
}

impl Config {
    /// The tables of a host, or of a local program. Unlike [`Inventory::layers`], this gives a name
    /// outside the inventory all of the defaults, so it is not for secrets.
    pub(crate) fn layers(&self, host: Option<&Host>) -> Layers<'_> {
        Layers::of(&self.tables, host.map_or("", |host| &host.entry), self.tables.defaults())
    }
}

/// Picks one key out of a table.
pub(crate) type Pick<T> = fn(&Settings) -> &Setting<T>;

impl<'a> Layers<'a> {
    fn of(tables: &'a Tables, name: &str, defaults: &'a [Settings]) -> Self {
        let mut upper: Vec<_> = tables.of_host(name).collect();
        let own = upper.len();
        let group = upper.iter().copied().chain(defaults).find_map(|layer| layer.group.as_deref());
        upper.extend(group.into_iter().flat_map(|group| tables.of_group(&group.value)));
        Self { upper, own, lower: defaults.iter().collect(), group }
    }

    /// The value that beats ssh_config.
    pub(crate) fn upper<T>(&self, key: Pick<T>) -> Option<&'a Located<T>> {
        self.upper.iter().find_map(|layer| key(layer).as_deref())
    }

    /// The value that ssh_config beats.
    pub(crate) fn lower<T>(&self, key: Pick<T>) -> Option<&'a Located<T>> {
        self.lower.iter().find_map(|layer| key(layer).as_deref())
    }

    /// The value that holds, where ssh_config has no say.
    pub(crate) fn nearest<T>(&self, key: Pick<T>) -> Option<&'a Located<T>> {
        self.upper(key).or_else(|| self.lower(key))
    }

    /// Every value of a key, nearest first.
    pub(crate) fn each<T: 'a>(&self, key: Pick<T>) -> impl Iterator<Item = &'a Located<T>> {
        self.upper.iter().chain(&self.lower).filter_map(move |layer| key(layer).as_deref())
    }

    /// Tags add up, where other keys replace one another.
    pub(crate) fn tags(&self) -> impl Iterator<Item = &'a str> {
        let mut seen = HashSet::new();
        let tags = self.each(|it| &it.tags).flat_map(|tags| &tags.value);
        tags.map(String::as_str).filter(move |&tag| seen.insert(tag))
    }
}
