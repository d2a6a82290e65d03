//! The server's panes, for a menu or a completion that must not hang.

use std::time::Duration;

use anyhow::Result;
use clap::{FromArgMatches, Subcommand};
use serde::Deserialize;
use sessmux_core::{Caller, Command};

/// How long to wait for a server that is stopped.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub(crate) struct Pane {
    pub(crate) id: String,
    pub(crate) workspace: String,
    pub(crate) host: Option<String>,
}

/// It starts no server.
pub(crate) async fn panes(caller: &Caller) -> Result<Vec<Pane>> {
    let parser = Command::augment_subcommands(clap::Command::new("sessmux"));
    let command =
        Command::from_arg_matches(&parser.try_get_matches_from(["", "panes", "--json"])?)?;
    let (json, _) = tokio::time::timeout(PATIENCE, super::query(command, caller.clone())).await??;
    Ok(serde_json::from_str(&json)?)
}
