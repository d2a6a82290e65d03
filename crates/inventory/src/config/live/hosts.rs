//! The hosts that all sources give at one moment, and the names that they cannot give.

use std::collections::HashMap;

use crate::config::node::Document;
use crate::config::{Config, Settings};
use crate::import::live::{LiveSource, Reading, Snapshot, fallback};
use crate::{Error, Origin, fold_names};

#[derive(Default)]
pub(crate) struct LiveHosts {
    pub(in crate::config) hosts: HashMap<String, LiveHost>,
    /// Names that a source has but cannot give, and why.
    barred: HashMap<String, String>,
    /// Names that a source once had, and that the user has a table for.
    gone: HashMap<String, String>,
    outages: Vec<Outage>,
    /// What the tries of this very load have found wrong.
    news: Vec<String>,
    /// About the names that two sources disagree on.
    clashes: Vec<String>,
    /// About the other hosts that are left out.
    refusals: Vec<String>,
}

pub(crate) struct LiveHost {
    pub(crate) source: String,
    pub(crate) origin: Origin,
    pub(crate) settings: Settings,
    /// Its table as TOML.
    pub(crate) text: String,
}

/// A source whose last try failed.
struct Outage {
    prefix: String,
    why: String,
    has_old_hosts: bool,
    /// Whether the news tell of it.
    is_new: bool,
}

impl LiveHosts {
    pub(super) fn read(config: &Config, is_forced: bool) -> Self {
        let has_table = |name: &str| config.tables.has_own(name);
        let environment = config.environment.without(&config.secret_variables());
        let read = |source: &LiveSource| source.read(&environment, is_forced, &has_table);
        // Side by side, so that their timeouts do not add up.
        let readings = std::thread::scope(|scope| {
            let threads = Vec::from_iter(config.sources.iter().map(|it| scope.spawn(|| read(it))));
            Vec::from_iter(threads.into_iter().map(|it| it.join().unwrap_or_default()))
        });
        let mut live = Self::default();
        config.sources.iter().zip(readings).for_each(|(source, it)| live.add(source, it));
        live.hosts.retain(|name, _| !live.barred.contains_key(name));
        live
    }

    fn add(&mut self, source: &LiveSource, reading: Reading) {
        let Reading { mut snapshot, mut failure, news } = reading;
        let is_new = failure.is_some() && !news.is_empty();
        self.news.extend(news);
        if let Some(Err(error)) = snapshot.as_ref().map(|it| self.join(source, it)) {
            (snapshot, failure) = (None, Some(format!("its cache is damaged ({error})")));
        }
        if failure.is_some() || snapshot.is_none() {
            let why = failure.as_deref().unwrap_or("it cannot be read");
            let why = source.about(&format!("{why}; {}", fallback(snapshot.as_ref())));
            let (prefix, has_old_hosts) = (source.prefix.clone(), snapshot.is_some());
            self.outages.push(Outage { prefix, why, has_old_hosts, is_new });
        }
    }

    fn join(&mut self, source: &LiveSource, snapshot: &Snapshot) -> Result<(), Error> {
        const CLASH: &str = "another source has other settings for that name; give one a `prefix`";
        let mut clashes = Vec::new();
        for (name, text) in &snapshot.hosts {
            match self.hosts.get(name) {
                None => _ = self.hosts.insert(name.clone(), LiveHost::new(source, text)?),
                Some(first) if first.text == *text => {}
                Some(_) => clashes.push(name.as_str()),
            }
        }
        if !clashes.is_empty() {
            self.barred.extend(clashes.iter().map(|&name| (name.into(), source.about(CLASH))));
            self.clashes.push(source.about(&format!("{} left out: {CLASH}", fold_names(clashes))));
        }
        self.barred
            .extend(snapshot.refused.iter().map(|(name, why)| (name.clone(), source.about(why))));
        self.gone.extend(
            snapshot
                .gone
                .iter()
                .map(|name| (name.clone(), source.about("it no longer has that host"))),
        );
        self.refusals.extend(snapshot.refusals().map(|it| source.about(&it)));
        Ok(())
    }

    /// Why `name` may be a host of a source that is without its settings. A hop with a dot or a
    /// colon is taken for an address, so that an outage spares the user's own routes.
    pub(super) fn objection(&self, name: &str, has_table: bool, is_hop: bool) -> Option<&String> {
        let is_address = is_hop && name.contains(['.', ':']);
        // The old hosts tell which of the user's tables only add to one.
        let may_have = |it: &&Outage| {
            !is_address && name.starts_with(&it.prefix) && !(has_table && it.has_old_hosts)
        };
        let known = self.barred.get(name).or_else(|| self.gone.get(name));
        let why = known.or_else(|| self.outages.iter().find(may_have).map(|it| &it.why));
        why.filter(|_| !self.hosts.contains_key(name))
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = String> {
        self.outages.iter().map(|it| it.why.clone())
    }

    /// What has just gone wrong. A selection that `is_open`, by glob or tag, also hears of whole
    /// sets of hosts that it may lack.
    pub(crate) fn warnings(&self, is_open: bool) -> Vec<String> {
        let missing = self.outages.iter().filter(|it| !it.has_old_hosts && !it.is_new);
        let standing = missing.map(|it| &it.why).chain(&self.clashes).filter(|_| is_open);
        self.news.iter().chain(standing).cloned().collect()
    }

    /// What `check` adds to the [`warnings`](Self::warnings). A source with no hosts is an error.
    pub(in crate::config) fn check(&self) -> Result<Vec<String>, Error> {
        if self.outages.iter().any(|it| !it.has_old_hosts) {
            let all = self.warnings(true).join("\n");
            return Err(Error::Import(format!("{all}; `sessmux hosts --refresh` tries again")));
        }
        let stale = self.outages.iter().filter(|it| !it.is_new).map(|it| &it.why);
        Ok(stale.chain(&self.refusals).cloned().collect())
    }
}

impl LiveHost {
    fn new(source: &LiveSource, text: &str) -> Result<Self, Error> {
        let mut settings = Settings::default();
        Document::standing_for(&source.origin, text).visit(|root| {
            for hosts in root.entries()? {
                hosts
                    .entries()?
                    .into_iter()
                    .try_for_each(|it| Settings::read(it).map(|it| settings = it))?;
            }
            Ok(())
        })?;
        Ok(Self {
            source: source.name.clone(),
            origin: source.origin.clone(),
            settings,
            text: text.into(),
        })
    }
}
