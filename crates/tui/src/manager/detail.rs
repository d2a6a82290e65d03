//! What the panel says of a row. It names where a secret is kept, and never reads one.

use std::path::Path;

use sessmux_inventory::{Host, Origin, Protocol, fold_names};
use sessmux_secrets::SecretSource;

use super::list::{Heading, List, Row};

#[derive(Default)]
pub(super) struct Detail {
    pub(super) title: String,
    /// Labels and values.
    pub(super) facts: Vec<(&'static str, String)>,
    pub(super) warnings: Vec<String>,
}

/// This resolves one host, from memory.
pub(super) fn of(list: &List, row: &Row, home: Option<&Path>) -> Detail {
    let name = match row {
        Row::Heading { heading, count, .. } => return of_heading(list, heading, *count),
        _ => list.name(row).unwrap_or_default(),
    };
    let mut detail = Detail { title: name.into(), ..Detail::default() };
    match list.catalog.describe(name) {
        Ok((host, warnings)) => (detail.facts, detail.warnings) = (facts(&host, home), warnings),
        Err(error) => detail.warnings.push(error.to_string()),
    }
    let entry = sessmux_inventory::Catalog::split_address(name).unwrap_or_default().0;
    match list.catalog.definition(&entry) {
        Some(Origin::File { path: file, line }) => {
            detail.facts.push(("", format!("\n{}:{line}", path(file, home))));
        }
        _ => detail.warnings.insert(0, "Not in the inventory. C-s saves it.".into()),
    }
    if let Some(home) = home.filter(|home| home.parent().is_some()) {
        let home = format!("{}/", home.display());
        detail.warnings.iter_mut().for_each(|warning| *warning = warning.replace(&home, "~/"));
    }
    detail
}

fn of_heading(list: &List, heading: &Heading, count: usize) -> Detail {
    let names = fold_names(list.members(heading).iter().map(String::as_str));
    let title = match heading {
        Heading::Favourites => "Favourites".into(),
        Heading::Recent => "Recent".into(),
        Heading::Group(group) => format!("@{group}"),
    };
    let names = crate::chrome::hints::shorten(&names.replace(',', ", "), 600);
    Detail { title, facts: vec![("hosts", count.to_string()), ("", names)], warnings: Vec::new() }
}

fn facts(host: &Host, home: Option<&Path>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if host.protocol == Protocol::Local {
        facts.push(("opens", "a shell on this machine".into()));
    } else {
        let is_set = super::form::is_set(host, "identity");
        let files = host.ssh.identity_files.iter().filter(|_| is_set).map(|file| path(file, home));
        let keys = host.ssh.stored_keys.iter().map(ToString::to_string).chain(files);
        let proxy = host.proxy.as_ref().map(|it| format!("{}:{}", it.address, it.port));
        let command = host.ssh.proxy_command.as_ref().map(|_| "a ProxyCommand".into());
        let is_dialled = !matches!(host.protocol, Protocol::Serial | Protocol::Command);
        let protocol = Some(host.protocol).filter(|it| *it != Protocol::Ssh);
        facts.extend([
            ("protocol", protocol.map(|it| it.to_string()).unwrap_or_default()),
            ("address", host.address.clone()),
            ("port", if is_dialled { host.port.to_string() } else { String::new() }),
            ("user", host.user.clone()),
            ("jump", host.jump.join(" → ")),
            ("proxy", proxy.or(command).unwrap_or_default()),
            ("identity", Vec::from_iter(keys).join(", ")),
        ]);
        facts.extend(host.forwards.iter().map(|forward| ("forward", forward.to_string())));
    }
    let password = host.password.as_ref().map(|source| match source {
        SecretSource::Env(name) => format!("from ${name}"),
        SecretSource::Command(_) => "from a command".into(),
        SecretSource::File(file) => format!("from {}", path(file, home)),
        SecretSource::Keepass(item) => item.to_string(),
        SecretSource::Ask => "asked for".into(),
        _ => "in the config".into(),
    });
    facts.extend([
        ("password", password.unwrap_or_default()),
        ("mac", host.wake.as_ref().map(|wake| wake.mac.to_string()).unwrap_or_default()),
        ("group", host.group.clone().unwrap_or_default()),
        ("tags", host.tags.join(", ")),
    ]);
    facts.retain(|(_, value)| !value.is_empty());
    facts
}

pub(super) fn path(path: &Path, home: Option<&Path>) -> String {
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    }
}
