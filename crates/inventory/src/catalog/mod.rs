//! The inventory as it was at one moment, to browse and to edit.

mod bookmarks;
mod comments;
mod draft;
mod edit;
mod gaps;
mod review;
mod tables;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use self::bookmarks::Bookmarks;
pub use self::edit::Edited;
use crate::config::Sources;
use crate::inventory::Inventory;
use crate::pattern::{self, Target};
use crate::resolve::Resolver;
use crate::route::Router;
use crate::ssh_config::SshConfig;
use crate::{Config, Environment, Error, Host, Origin, Protocol, Purpose, Selected, natural_order};

/// The config and ssh_config, read once. Only the methods that say so touch a file again.
pub struct Catalog {
    sources: Sources,
    config: Arc<Config>,
    ssh_config: Arc<SshConfig>,
    secret_variables: Vec<String>,
    entries: OnceLock<Vec<Entry>>,
}

/// What a host can be searched by.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Its group, such as `prod/eu`.
    pub group: Option<String>,
    /// Its own tags and those it inherits.
    pub tags: Vec<String>,
    /// Its address, with the port unless that is 22. Empty for a local shell or a broken host.
    pub address: String,
    /// The colour of its panes.
    pub color: Option<crate::Shade>,
}

impl Catalog {
    /// Reads the files that [`Config::load`] does, ssh_config and the live sources. This blocks.
    pub fn load(path: Option<&Path>, environment: &Environment) -> Result<Self, Error> {
        let catalog = Self::of(Sources::read(path, environment)?)?;
        catalog.entries();
        Ok(catalog)
    }

    fn of(sources: Sources) -> Result<Self, Error> {
        Self::new(sources.parse()?, sources)
    }

    /// With edited files and the same live hosts, so that only the edit makes a difference.
    fn edited(&self, sources: Sources) -> Result<Self, Error> {
        let mut config = sources.parse()?;
        config.tables.live = self.config.tables.live.clone();
        Self::new(config, sources)
    }

    fn new(config: Config, sources: Sources) -> Result<Self, Error> {
        config.live();
        Ok(Self {
            ssh_config: SshConfig::read(&sources.environment)?.into(),
            secret_variables: config.secret_variables(),
            config: config.into(),
            sources,
            entries: OnceLock::new(),
        })
    }

    fn inventory(&self) -> Inventory<'_> {
        Inventory::new(&self.config, self.ssh_config.clone(), self.secret_variables.clone())
    }

    /// Every host, in natural order.
    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            let inventory = self.inventory();
            let mut resolver = Resolver::new(&inventory, Purpose::List).up_to_endpoint();
            let entry = |name: &String| {
                let layers = inventory.layers(name);
                let address = match resolver.resolve(&Target::named(name)) {
                    Ok(host) if host.protocol == Protocol::Serial => host.address,
                    Ok(host) if host.protocol != Protocol::Local => {
                        let mut target = Target::named(&host.address);
                        target.overrides.port = Some(host.port).filter(|&port| port != 22);
                        target.to_string()
                    }
                    _ => String::new(),
                };
                Entry {
                    name: name.clone(),
                    group: layers.group.map(|group| group.value.clone()),
                    color: layers.color(),
                    tags: layers.tags().map(Into::into).collect(),
                    address,
                }
            };
            inventory.names().iter().map(entry).collect()
        })
    }

    /// The place of a name among the [entries](Self::entries).
    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries().binary_search_by(|entry| natural_order(&entry.name, name)).ok()
    }

    /// Where a name is defined, if it is in the inventory.
    pub fn definition(&self, name: &str) -> Option<&Origin> {
        self.config.tables.definition(name).or_else(|| self.ssh_config.definition(name))
    }

    /// The file that new hosts go to.
    pub fn main_file(&self) -> Option<&Path> {
        self.config.main_file.as_deref()
    }

    /// The name, user and port in a text such as `me@web1:2222`, if it names exactly one host.
    pub fn split_address(text: &str) -> Option<(String, Option<String>, Option<u16>)> {
        let Target { name, overrides } = pattern::parse_hop(text).ok()?;
        Some((name, overrides.user, overrides.port))
    }

    /// One name or address with its settings, and the warnings about them. It runs nothing.
    pub fn describe(&self, name: &str) -> Result<(Host, Vec<String>), Error> {
        let inventory = self.inventory();
        let mut resolver = Resolver::new(&inventory, Purpose::List);
        let host = resolver.resolve(&target(name)?)?;
        Ok((host, self.config.live().failures().chain(resolver.into_warnings()).collect()))
    }

    /// Reads the files again, and resolves names or addresses for connecting. Fails if one of them
    /// no longer leads where this catalog says. This blocks, and runs `Match exec`.
    pub fn confirm(&self, names: &[String]) -> Result<(Arc<Config>, Selected), Error> {
        let fresh = Self::of(self.sources.reread()?)?;
        let (old, new) = (self.inventory(), fresh.inventory());
        let mut resolvers = [&old, &new].map(|it| Resolver::new(it, Purpose::List));
        for name in names {
            let target = target(name)?;
            let (before, after) = (resolvers[0].resolve(&target), resolvers[1].resolve(&target)?);
            let is_listed = [&old, &new].map(|it| it.definition(&target.name).is_some());
            if is_listed[0] != is_listed[1] || !before.is_ok_and(|it| leads_alike(&it, &after)) {
                return Err(Error::Edit(format!(
                    "{name} has changed in the config since it was shown, so nothing was opened; \
                     look again"
                )));
            }
        }
        let mut selected = fresh.route(names, Purpose::Connect)?;
        selected.warnings.extend(fresh.config.live().warnings(false));
        Ok((fresh.config.clone(), selected))
    }

    fn route(&self, names: &[String], purpose: Purpose) -> Result<Selected, Error> {
        let inventory = self.inventory();
        let (mut resolver, mut router) = (Resolver::new(&inventory, purpose), Router::default());
        let mut hosts = Vec::new();
        for name in names {
            let target = target(name)?;
            let mut host = resolver.resolve(&target)?;
            router.route(&mut resolver, &target, &mut host)?;
            if host.wants_openssh {
                host.ssh.openssh = Some(self.config.openssh_command(&host)?);
            }
            hosts.push(host);
        }
        Ok(Selected { hosts, warnings: resolver.into_warnings() })
    }
}

fn target(name: &str) -> Result<Target, Error> {
    pattern::parse_hop(name).map_err(Error::Pattern)
}

fn leads_alike(a: &Host, b: &Host) -> bool {
    let proxy = |host: &Host| host.proxy.as_ref().map(|it| (it.address.clone(), it.port));
    (a.protocol, &a.address, a.port, &a.user) == (b.protocol, &b.address, b.port, &b.user)
        && (&a.jump, &a.ssh.proxy_command, proxy(a)) == (&b.jump, &b.ssh.proxy_command, proxy(b))
}
