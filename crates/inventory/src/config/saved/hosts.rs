//! Naming a host so that it reopens as itself, and finding it again.

use std::path::Path;

use super::Slot;
use crate::config::files;
use crate::inventory::Inventory;
use crate::resolve::Resolver;
use crate::route::Router;
use crate::select::select_in;
use crate::{
    Config, Environment, Error, Host, Origin, Protocol, Purpose, Selection, fold_names, names,
    nearest,
};

/// The hosts of a [`Slot`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Found {
    /// Those that are still what the file meant.
    pub hosts: Vec<Host>,
    /// Why the others are left out, and what to do about it.
    pub lost: Option<(String, String)>,
}

impl Host {
    /// What a saved workspace calls it: its name in the inventory, or else a URL.
    pub fn saved_name(&self) -> String {
        if self.name.contains("://") {
            return self.name.clone();
        }
        // As in `ssh://NAME` of a local host, the scheme may be what makes it another host.
        let has_own_port = self.origin("port") == Some(&Origin::CommandLine);
        let needs_scheme =
            self.is_url() && !self.is_listed && !(has_own_port && self.is_redefined());
        if self.is_defined() && !needs_scheme {
            return self.name.clone();
        }
        match self.name.rsplit_once('@') {
            Some((user, rest)) => format!("ssh://{}@{rest}", user.replace('%', "%25")),
            None => format!("ssh://{}", self.name),
        }
    }

    /// The line that its pane was given to run, in place of a shell.
    pub fn own_command(&self) -> Option<&str> {
        self.ssh.remote_command.as_deref().filter(|_| self.origin("command").is_some())
    }

    /// Has its pane run `line` on it, in place of a shell.
    pub fn set_command(&mut self, line: &str) {
        if let Some(words) = &mut self.ssh.openssh {
            words.splice(1..1, ["-t", "-o", "RemoteCommand=none"].map(String::from));
            words.push(line.into());
        }
        self.ssh.remote_command = Some(line.into());
        self.origins.push(("command", Origin::CommandLine));
    }

    fn is_defined(&self) -> bool {
        self.source != Origin::CommandLine.to_string()
    }

    fn is_url(&self) -> bool {
        self.origin("protocol") == Some(&Origin::CommandLine)
    }

    /// Whether the inventory has since given the address of a URL another meaning.
    fn is_redefined(&self) -> bool {
        let address = names::parse_address(&self.entry);
        // Any other scheme stays in the name, where it may well stand before an entry's.
        let is_ssh_url = self.is_url() && self.protocol == Protocol::Ssh;
        is_ssh_url && self.is_defined() && address.as_ref() != Ok(&self.address)
    }
}

impl Config {
    /// Its main file, which may not exist, and whether that is the one that is read unless
    /// another is named.
    pub fn main_path(&self) -> Option<(&Path, bool)> {
        let path = self.main_file.as_deref()?;
        Some((path, files::main(None, &unnamed(&self.environment)).as_deref() == Some(path)))
    }

    /// Reads the config that a saved workspace names. The usual file need not exist.
    pub fn load_saved(path: &Path, environment: &Environment) -> Result<Self, Error> {
        let usual = unnamed(environment);
        match files::main(None, &usual) {
            Some(main) if main == path => Self::load(None, &usual),
            _ => Self::load(Some(path), environment),
        }
    }

    /// Resolves the hosts of each slot, and gives warnings too. Only a URL may lead out of the
    /// inventory, so that a name which has left it is never taken for an address. This blocks.
    pub fn find_saved(
        &self,
        slots: &[&Slot],
        purpose: Purpose,
    ) -> Result<(Vec<Found>, Vec<String>), Error> {
        let inventory = Inventory::read(self)?;
        let (mut resolver, mut router) = (Resolver::new(&inventory, purpose), Router::default());
        let find = |slot: &&Slot| {
            let patterns = slot.host.as_ref().map_or(&slot.hosts[..], std::slice::from_ref);
            let selection = Selection::new(patterns).exclude(&slot.exclude).purpose(purpose);
            let selected = select_in(&inventory, &mut resolver, &mut router, &selection);
            let hosts = selected.map_err(|error| slot.error(error))?.hosts;
            let found = sift(&inventory, hosts);
            check(slot, &found.hosts).map(|()| found)
        };
        let found = slots.iter().map(find).collect::<Result<_, Error>>()?;
        Ok((found, resolver.into_warnings()))
    }
}

fn unnamed(environment: &Environment) -> Environment {
    let mut environment = environment.clone();
    environment.remove("SESSMUX_CONFIG");
    environment
}

fn check(slot: &Slot, hosts: &[Host]) -> Result<(), Error> {
    let local = hosts.iter().find(|host| host.protocol == Protocol::Local);
    let other = hosts.iter().find(|host| !matches!(host.protocol, Protocol::Local | Protocol::Ssh));
    if slot.host.is_some() && hosts.len() > 1 {
        let count = hosts.len();
        Err(slot.error(format!("that is {count} hosts, and \"host\" takes one; write \"hosts\"")))
    } else if let Some(local) = local.filter(|_| slot.command.is_some()) {
        Err(slot.error(format!("{} is this machine; give the command no host", local.name)))
    } else if let Some(Host { name, protocol, .. }) = other.filter(|_| slot.command.is_some()) {
        Err(slot.error(format!(
            "a command needs SSH, and the protocol of {name} is {protocol}; give it `login` steps"
        )))
    } else if slot.has_own_folder && local.is_none() && !hosts.is_empty() {
        Err(slot.error("\"folder\" is for local panes; on a host, use command = \"cd DIR; …\""))
    } else {
        Ok(())
    }
}

fn sift(inventory: &Inventory, hosts: Vec<Host>) -> Found {
    let is_gone = |host: &Host| !host.is_defined() && !host.is_url();
    let (lost, hosts): (Vec<_>, _) =
        hosts.into_iter().partition(|host| is_gone(host) || host.is_redefined());
    let names = fold_names(lost.iter().map(|host| host.name.as_str()));
    let lost = lost.first().map(|first| {
        if !is_gone(first) {
            let advice = "to mean that host, drop the ssh://".into();
            return (format!("{names} now names {} in the inventory", first.address), advice);
        }
        let near = nearest(&first.entry, inventory.names().iter().map(String::as_str));
        let near = near.map(|near| format!("did you mean {near}? Or ")).unwrap_or_default();
        let advice = format!("{near}write ssh:// before it, to dial it as an address");
        (format!("{names} is not in the inventory"), advice)
    });
    Found { hosts, lost }
}
