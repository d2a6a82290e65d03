//! From members of clusters to entries.

use std::collections::HashMap;

use super::settings::Settings;
use crate::import::harvest::{Entry, Harvest, Hop};
use crate::import::ssh_options;
use crate::import::table::Value;
use crate::inventory::Inventory;
use crate::pattern::{self, Target};
use crate::resolve::Resolver;
use crate::{Config, Environment, Error, Origin, Purpose, names};

pub(super) fn gather(
    members: Vec<(String, Vec<String>)>,
    settings: &Settings,
    environment: &Environment,
    harvest: &mut Harvest,
) -> Result<(), Error> {
    let (mut logins, mut places) = (Vec::<(Target, Entry)>::new(), HashMap::new());
    for (member, tags) in members {
        let (member, geometry) = member.split_once('=').unwrap_or((&member, ""));
        let login = match parse(member) {
            Ok(login) => login,
            Err(why) => {
                harvest.refuse(format!("a member of {}", tags[0]), why);
                continue;
            }
        };
        let at = *places.entry(login.clone()).or_insert_with(|| {
            let entry = Entry { id: login.to_string(), ..Entry::default() };
            logins.push((login, entry));
            logins.len() - 1
        });
        logins[at].1.tags.extend(tags);
        if !geometry.is_empty() {
            logins[at]
                .1
                .lost("the place of its window; arrange the panes, and `sessmux save` them");
        }
    }
    let mut counts = HashMap::<String, usize>::new();
    logins.iter().for_each(|(login, _)| *counts.entry(login.name.clone()).or_default() += 1);
    let config = Config::empty(environment);
    let inventory = Inventory::read(&config)?;
    let mut resolver = Resolver::new(&inventory, Purpose::List);
    for (Target { name, overrides }, mut entry) in logins {
        entry.name.clone_from(&name);
        if counts[&name] > 1 && overrides != pattern::Overrides::default() {
            let parts =
                overrides.user.clone().into_iter().chain(overrides.port.map(|it| it.to_string()));
            entry.name = Vec::from_iter([name.clone()].into_iter().chain(parts)).join("-");
            entry.changed("its host is a member with several users or ports, so each is a host");
            copy_ssh_config(&mut entry, &name, &mut resolver);
        }
        entry
            .settings
            .set_literal("user", overrides.user.as_deref().unwrap_or(settings.get("user")));
        let port = overrides.port.or(names::parse_port(settings.get("port")));
        port.into_iter().for_each(|port| entry.settings.set("port", port));
        settings.apply(&mut entry, &name);
        harvest.entries.push(entry);
    }
    Ok(())
}

fn parse(member: &str) -> Result<Target, String> {
    if member.contains(['*', '?']) {
        return Err("it is a pattern, which cssh matches against local files".into());
    }
    // cssh has two ways to put a port after a bare IPv6 address.
    let (user, place) = member.split_at(member.rfind('@').map_or(0, |at| at + 1));
    let mark = if place.matches(':').count() == 8 { ':' } else { '/' };
    match place.rsplit_once(mark) {
        Some((host, port)) if names::parse_port(port).is_some() => {
            pattern::parse_hop(&format!("{user}[{host}]:{port}"))
        }
        _ => pattern::parse_hop(member),
    }
}

/// ssh_config is matched by name, so under a new name the host would lose its address and route.
fn copy_ssh_config(entry: &mut Entry, name: &str, resolver: &mut Resolver) {
    let host = match resolver.resolve(&Target::named(name)) {
        Ok(host) => host,
        Err(error) => return entry.refuse(error.to_string()),
    };
    if host.ssh.proxy_command.is_some() || host.jump.iter().any(|hop| hop.contains('%')) {
        entry.refuse("it needs a name of its own, which its route in ssh_config would not match");
    }
    let is_set = |key| host.origins().any(|(own, origin)| own == key && *origin != Origin::Default);
    entry.settings.set("address", Value::literal(&host.address));
    if host.port != 22 {
        entry.settings.set("port", host.port);
    }
    if is_set("user") {
        entry.settings.set_literal("user", &host.user);
    }
    for file in host.ssh.identity_files.iter().filter(|_| is_set("identity")) {
        ssh_options::identity(entry, &file.to_string_lossy());
    }
    entry.jump = host.jump.iter().cloned().map(Hop::Named).collect();
}
