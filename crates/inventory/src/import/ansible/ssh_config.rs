//! Ansible hands ssh a host's address, so ssh_config is matched by that. Here it goes by the name.

use crate::import::harvest::{Entry, Harvest, Hop};
use crate::import::table::Value;
use crate::import::{naming, ssh_options};
use crate::inventory::Inventory;
use crate::pattern::Target;
use crate::resolve::Resolver;
use crate::{Config, Environment, Error, Host, Origin, Purpose, names};

/// Copies what ssh_config says of each address and not of the name, which will get `prefix`.
pub(in crate::import) fn follow_ssh_config(
    harvest: &mut Harvest,
    prefix: &str,
    environment: &Environment,
) -> Result<(), Error> {
    let config = Config::empty(environment);
    let inventory = Inventory::read(&config)?;
    let mut resolver = Resolver::new(&inventory, Purpose::List);
    for entry in harvest.entries.iter_mut().filter(|it| it.settings.get("protocol").is_none()) {
        let name = format!("{prefix}{}", naming::wanted(entry));
        let address = entry.settings.text("address").unwrap_or(&entry.name);
        if entry.refusal.is_some() || address == name || names::check_host(address).is_err() {
            continue;
        }
        match resolver.resolve(&Target::named(address)) {
            Ok(host) if KEYS.iter().any(|key| is_set(&host, key)) => {
                adopt(entry, &host, resolver.resolve(&Target::named(&name)).ok().as_ref());
            }
            Err(Error::Invalid { origin, message }) => entry.refuse(format!("{origin}: {message}")),
            _ => {}
        }
    }
    Ok(())
}

const KEYS: [&str; 6] = ["address", "port", "user", "identity", "jump", "ProxyCommand"];

fn is_set(host: &Host, key: &str) -> bool {
    matches!(host.origin(key), Some(Origin::File { .. }))
}

fn adopt(entry: &mut Entry, by_address: &Host, by_name: Option<&Host>) {
    let has_route = entry.has_route();
    for key in KEYS.into_iter().filter(|key| is_set(by_address, key)) {
        let is_shared = by_name.is_some_and(|it| it.origin(key) == by_address.origin(key));
        match key {
            "address" => entry.settings.set_literal(key, &by_address.address),
            _ if is_shared || entry.settings.get(key).is_some() => continue,
            "port" => entry.settings.set(key, by_address.port),
            "user" => entry.settings.set(key, Value::literal(&by_address.user)),
            "identity" => {
                let files = by_address.ssh.identity_files.iter();
                files.for_each(|it| ssh_options::identity(entry, &it.to_string_lossy()));
            }
            _ if has_route => continue,
            "jump" => entry.jump = by_address.jump.iter().cloned().map(Hop::Named).collect(),
            _ => {
                let command = by_address.ssh.proxy_command.as_deref().unwrap_or_default();
                // Its tokens are filled in by now.
                let Host { address, port, .. } = by_address;
                let command = command.replace(&format!("{address}:{port}"), "%h:%p");
                ssh_options::proxy_command(
                    entry,
                    &command.replace(&format!("{address} {port}"), "%h %p"),
                );
            }
        }
        entry.changed(
            "takes what ssh_config says of its address, since that is now matched by name",
        );
    }
}
