use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Shelf};
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use crate::WorkspaceId;

/// Whom a command runs for. The server outlives logins, so nothing is taken from its own process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub(crate) environment: Environment,
    config: Option<PathBuf>,
    terminal: Option<(u16, u16)>,
    /// Set when the command comes from a key of an attached client.
    #[serde(skip)]
    pub(crate) workspace: Option<WorkspaceId>,
}

impl Caller {
    /// A caller with no terminal. `config` names a config file other than the usual one.
    pub fn new(environment: Environment, config: Option<PathBuf>) -> Self {
        Self { environment, config, terminal: None, workspace: None }
    }

    /// Says that the caller has a terminal, and can attach.
    pub fn with_terminal(self, size: Size) -> Self {
        Self { terminal: Some((size.columns, size.rows)), ..self }
    }

    /// Its variables and working folder.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub(crate) fn editor(&self) -> Option<&str> {
        let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| self.environment.get(name));
        named.map(str::trim).find(|command| !command.is_empty())
    }

    /// The size of its terminal, if it has one.
    pub(crate) fn terminal(&self) -> Option<Size> {
        self.terminal.map(|(columns, rows)| Size::new(columns, rows))
    }

    /// Where its workspaces are saved.
    pub fn shelf(&self) -> Shelf {
        Shelf::new(self.config.as_deref(), &self.environment)
    }

    /// Reads its hosts, to browse or edit them. This blocks.
    pub fn load_catalog(&self) -> Result<sessmux_inventory::Catalog, sessmux_inventory::Error> {
        sessmux_inventory::Catalog::load(self.config.as_deref(), &self.environment)
    }

    /// Reads its config, as the files are now. This blocks.
    pub fn load_config(&self) -> Result<Config, sessmux_inventory::Error> {
        Config::load(self.config.as_deref(), &self.environment)
    }
}
