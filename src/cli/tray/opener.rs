//! What a choice in the menu does.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use sessmux_core::{Caller, unblock};

use super::menu::Action;
use crate::report;

/// Runs the commands that a user would type.
pub(super) struct Opener {
    pub(super) program: PathBuf,
    pub(super) config: Option<PathBuf>,
    pub(super) caller: Caller,
}

impl Opener {
    pub(super) async fn open(&self, action: Action) -> Result<()> {
        let (verb, names) = match action {
            Action::Connect(hosts) => ("connect", self.still_listed(hosts).await?),
            Action::Cluster(hosts) => ("cluster", self.still_listed(hosts).await?),
            Action::Attach(name) => ("attach", vec![name]),
            Action::Open(name) => ("open", vec![name]),
            Action::Shell => ("new", Vec::new()),
            Action::Pick => ("pick", Vec::new()),
            Action::Quit => return Ok(()),
        };
        let mut command = tokio::process::Command::new(&self.program);
        command.args(self.config.iter().flat_map(|path| ["--config".as_ref(), path.as_os_str()]));
        command.args([verb, "--window", "--"]).args(names).stdin(Stdio::null());
        let output = command.output().await.context("cannot run sessmux")?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", said.trim().trim_start_matches("sessmux: "));
        said.lines().for_each(report::note);
        Ok(())
    }

    /// A name that has left the config since the menu was made would be dialled as an address.
    async fn still_listed(&self, hosts: Vec<String>) -> Result<Vec<String>> {
        let caller = self.caller.clone();
        let catalog = unblock(move || Ok(caller.load_catalog()?)).await?;
        if let Some(name) = hosts.iter().find(|name| catalog.position(name).is_none()) {
            bail!("{name} is no longer in the config, so nothing was opened");
        }
        Ok(hosts)
    }
}
