//! The TOML config: its files, and what they say before any host is resolved.

mod check;
mod cluster;
mod console;
mod copying;
mod edit;
mod files;
mod highlight;
pub(crate) mod launch;
mod live;
mod log;
mod look;
mod macros;
mod node;
mod pacing;
mod proxy;
mod quoting;
mod saved;
mod secret;
pub(crate) mod settings;
mod sources;
mod steps;
mod tables;
mod triggers;
pub(crate) mod typed;
mod ui;
mod vaults;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

pub use self::cluster::Cluster;
pub use self::copying::{Clipboard, CopyKeys};
pub(crate) use self::log::LogSetting;
pub use self::look::{Depth, Role, Shade, Theme};
use self::node::{Document, Key};
pub(crate) use self::quoting::quoted;
pub use self::saved::{Arrangement, Found, Plan, Run, Shelf, Slot, TabPlan};
pub(crate) use self::secret::{EntrySetting, SecretSetting};
pub(crate) use self::settings::{Setting, Settings};
pub(crate) use self::sources::Sources;
pub(crate) use self::tables::{Tables, lineage};
pub use self::ui::{KeyBinding, Ui};
use crate::{Environment, Error, Located};

const SECTIONS: &[Key<Config>] = &[
    ("ui", |config, node| config.ui.read(node)),
    ("cluster", |config, node| config.cluster.read(node)),
    ("keys", |config, node| ui::read_bindings(&mut config.keys, node)),
    ("vaults", |config, node| vaults::read(&mut config.vaults, node)),
    ("sources", |config, node| live::read(&mut config.sources, node)),
    ("defaults", |config, node| config.tables.read_defaults(node)),
    ("groups", |config, node| config.tables.read_groups(node)),
    ("hosts", |config, node| config.tables.read_hosts(node)),
    ("macros", |config, node| macros::read(node).map(|macros| config.macros.extend(macros))),
];

/// The config files of one client, with its environment. The default is an empty config.
#[derive(Clone, Default)]
pub struct Config {
    ui: Ui,
    cluster: Cluster,
    keys: Vec<KeyBinding>,
    files: Vec<PathBuf>,
    /// Where additions go. It may not exist yet.
    pub(crate) main_file: Option<PathBuf>,
    warnings: Vec<String>,
    vaults: vaults::Vaults,
    sources: Vec<crate::import::live::LiveSource>,
    pub(crate) macros: macros::Macros,
    pub(crate) tables: Tables,
    pub(crate) environment: Environment,
    fingerprints: std::sync::OnceLock<saved::Fingerprints>,
}

impl Config {
    /// Reads `path`, or else `$SESSMUX_CONFIG`, or else the default file if there is one; then
    /// `conf.d/*.toml` beside it. ssh_config and live sources are not read until hosts are selected.
    pub fn load(path: Option<&Path>, environment: &Environment) -> Result<Self, Error> {
        Sources::read(path, environment)?.parse()
    }

    pub(crate) fn empty(environment: &Environment) -> Self {
        Self { environment: environment.clone(), ..Self::default() }
    }

    /// Applies the text of one more file.
    pub(crate) fn add_text(&mut self, path: &Path, text: Vec<u8>) -> Result<(), Error> {
        Document::parse(path, text)?.visit(|root| root.read_keys(self, SECTIONS))
    }

    /// The variables and folder of the client that it was read for.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The `[ui]` section.
    pub fn ui(&self) -> &Ui {
        &self.ui
    }

    /// The `[cluster]` section.
    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// The `[keys]` section, in the order written. Neither keys nor commands are checked here.
    pub fn keys(&self) -> &[KeyBinding] {
        &self.keys
    }

    /// What looks wrong in the files but does not stop them from loading.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The TOML files that were read, in order.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The variables that `{ env = }` secrets name, sorted. Panes should not inherit them.
    pub fn secret_variables(&self) -> Vec<String> {
        let names = self.secrets().filter_map(|secret| match &secret.value {
            SecretSetting::Env(name) => Some(name.clone()),
            _ => None,
        });
        BTreeSet::from_iter(names).into_iter().collect()
    }

    fn secrets(&self) -> impl Iterator<Item = &Located<SecretSetting>> {
        let of_vaults = self.vaults.values().filter_map(|vault| vault.password.as_ref());
        self.tables.secrets().chain(macros::secrets(&self.macros)).chain(of_vaults)
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("files", &self.files).finish_non_exhaustive()
    }
}
