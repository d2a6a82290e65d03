//! `[sources.NAME]`.
//!
//! Sources are read only when hosts are first selected, so attaching and local panes run nothing.

mod hosts;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::hosts::{LiveHost, LiveHosts};
use super::node::{Key, Node};
use super::{Config, secret};
use crate::import::live::{Feed, LiveSource};
use crate::inventory::Inventory;
use crate::pattern::Target;
use crate::{Error, Protocol, names};

struct Draft {
    feeds: Vec<Feed>,
    prefix: String,
    cache: Duration,
    timeout: Duration,
}

const KEYS: &[Key<Draft>] = &[
    ("ansible", |it, node| secret::text(node).map(|path| it.feeds.push(Feed::Ansible(path)))),
    ("command", |it, node| secret::text(node).map(|line| it.feeds.push(Feed::Command(line)))),
    ("cache", |it, node| node.duration().map(|time| it.cache = time)),
    ("timeout", |it, node| super::pacing::period(node).map(|time| it.timeout = time)),
    ("prefix", |it, node| word(node, "prefix", node.string()?).map(|text| it.prefix = text)),
];

pub(super) fn read(sources: &mut Vec<LiveSource>, node: Node) -> Result<(), Error> {
    for entry in node.entries()? {
        let name = word(entry, "source's name", entry.key)?;
        if let Some(first) = sources.iter().find(|it| it.name == name) {
            return Err(entry.error(format!(
                "the source {name:?} is already defined at {}; rename one",
                first.origin
            )));
        }
        let (cache, timeout) = (Duration::from_mins(5), Duration::from_secs(30));
        let mut draft = Draft { feeds: Vec::new(), prefix: String::new(), cache, timeout };
        entry.read_keys(&mut draft, KEYS)?;
        let Draft { feeds, prefix, cache, timeout } = draft;
        let [feed] = feeds
            .try_into()
            .map_err(|_| entry.error("a source takes exactly one of `ansible` and `command`"))?;
        sources.push(LiveSource { name, origin: entry.origin(), feed, prefix, cache, timeout });
    }
    Ok(())
}

fn word(node: Node, what: &str, text: &str) -> Result<String, Error> {
    names::check_label(what, text).map_err(|message| node.error(message))?;
    if text.contains(['/', ':']) || text.len() > 50 {
        return Err(node.error(format!("the {what} takes at most 50 bytes, and no / or :")));
    }
    Ok(text.into())
}

impl Config {
    /// Reads the sources, the first time. This blocks, and may run their commands.
    pub(crate) fn live(&self) -> &Arc<LiveHosts> {
        self.tables.live.get_or_init(|| LiveHosts::read(self, false).into())
    }

    /// Reads each live source again whatever the age of its cache, and fails if one does. This
    /// blocks.
    pub fn refresh(&mut self) -> Result<(), Error> {
        let live = Arc::new(LiveHosts::read(self, true));
        self.tables.live = live.clone().into();
        match live.failures().next() {
            Some(_) => Err(Error::Import(live.warnings(false).join("\n"))),
            None => Ok(()),
        }
    }
}

impl Inventory<'_> {
    /// Fails for a name whose address and route a source should have given and has not, unless
    /// the user has said where it leads.
    pub(crate) fn vouch(&self, target: &Target, is_hop: bool) -> Result<(), Error> {
        let (name, tables) = (&target.name, &self.config.tables);
        let objection =
            tables.live.get().and_then(|it| it.objection(name, tables.has_own(name), is_hop));
        let Some(why) = objection else { return Ok(()) };
        let layers = self.layers(name);
        let protocol = layers.upper(|it| &it.protocol).map(|it| it.value);
        if target.overrides.scheme.is_some()
            || self.ssh_config.definition(name).is_some()
            || layers.upper(|it| &it.address).is_some()
            || layers.upper(|it| &it.jump).is_some()
            || matches!(protocol, Some(Protocol::Local | Protocol::Command))
        {
            return Ok(());
        }
        Err(Error::NoMatch(format!(
            "{name} is not dialled, as its route may be missing ({why}); mend the source and run \
             `sessmux hosts --refresh`, or write ssh://{name} to dial that very name"
        )))
    }
}
