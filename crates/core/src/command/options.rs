//! Options that several commands share.

use std::slice;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Selection};

use super::Context;
use crate::mux::Registry;
use crate::session::Source;
use crate::{Error, PaneId, Session, WorkspaceId};

const LONGEST_NAME: usize = 200;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct Target {
    /// A workspace, a pane id such as %3, or a host name [default: this pane]
    #[arg(short, long, value_name = "T")]
    target: Option<String>,
}

impl Target {
    pub(super) fn named(name: String) -> Self {
        Self { target: Some(name) }
    }

    pub(super) fn session(&self, context: &Context) -> Result<Arc<Session>, Error> {
        let registry = context.mux.lock();
        Ok(registry.panes[&self.pane(context, &registry)?].session.clone())
    }

    /// The pane that was named, or else the caller's own.
    pub(super) fn stated(
        &self,
        context: &Context,
        registry: &Registry,
    ) -> Result<Option<PaneId>, Error> {
        match &self.target {
            Some(name) => registry.find_pane(name).map(Some),
            None => context.own_pane(registry),
        }
    }

    /// The same, or else the focused pane of the last workspace.
    pub(super) fn pane(&self, context: &Context, registry: &Registry) -> Result<PaneId, Error> {
        match self.stated(context, registry)? {
            Some(pane) => Ok(pane),
            None => Ok(registry.workspaces[&registry.last_workspace()?].tab().focus),
        }
    }

    pub(super) fn workspace(
        &self,
        context: &Context,
        registry: &Registry,
    ) -> Result<WorkspaceId, Error> {
        Ok(registry.panes[&self.pane(context, registry)?].workspace)
    }

    /// Fixes the pane that a key means.
    pub(super) fn pin(&mut self, registry: &Registry, focus: PaneId) -> Option<PaneId> {
        let pane =
            self.target.as_ref().map_or(Some(focus), |name| registry.find_pane(name).ok())?;
        self.target = Some(pane.to_string());
        Some(pane)
    }
}

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct Destination {
    /// The name of the workspace
    #[arg(short = 's', long = "name", value_parser = workspace_name)]
    pub(super) name: Option<String>,
    /// Leave it in the background
    #[arg(short, long)]
    pub(super) detached: bool,
    /// Show it in a new terminal window
    #[arg(short, long, conflicts_with = "detached")]
    pub(super) window: bool,
}

impl Destination {
    /// Comes before all else, since a window changes where the caller counts as being.
    pub(super) async fn aim(&self, context: &mut Context<'_>) -> Result<(), Error> {
        if self.window { context.aim_at_window().await } else { Ok(()) }
    }

    pub(super) fn check(&self, context: &Context) -> Result<(), Error> {
        if !self.detached {
            context.need_terminal("add -d to leave it in the background")?;
            context.mux.0.server.adopt_agent(&context.caller.environment);
        }
        Ok(())
    }

    pub(super) fn make(
        &self,
        context: &Context,
        registry: &mut Registry,
    ) -> Result<WorkspaceId, Error> {
        registry.add_workspace(self.name.as_deref(), context.room(registry, self.detached))
    }

    pub(super) fn finish(
        &self,
        context: &mut Context,
        workspace: WorkspaceId,
    ) -> Result<(), Error> {
        if self.detached { Ok(()) } else { context.show(workspace, false) }
    }
}

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct Program {
    /// Print the id of the new pane
    #[arg(short = 'P', long)]
    print: bool,
    /// A program and its arguments, run with no shell [default: your shell]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

impl Program {
    pub(super) fn source(&self) -> Source {
        if self.command.is_empty() { Source::Shell } else { Source::Command(self.command.clone()) }
    }

    /// What the new pane is to run: `host` if there is one, or else this.
    pub(super) async fn or_host(
        &self,
        host: Option<&String>,
        context: &mut Context<'_>,
    ) -> Result<(Arc<Config>, Source), Error> {
        let Some(host) = host else { return Ok((context.local_config().await?, self.source())) };
        let config = context.config().await?;
        match <[Source; 1]>::try_from(
            context.select(&config, Selection::new(slice::from_ref(host))).await?,
        ) {
            Ok([source]) => Ok((config, source)),
            Err(several) => Err(Error::Usage(format!(
                "{host} is {} hosts, and a pane takes one; open several with `cluster` or `connect`",
                several.len()
            ))),
        }
    }

    /// Reports a program that cannot start, and leaves no pane for it. A host fails in its pane.
    pub(super) async fn started(
        &self,
        context: &mut Context<'_>,
        session: Arc<Session>,
    ) -> Result<(), Error> {
        if session.host().is_none() {
            session.settled().await;
            if let Some(failure) = session.failure() {
                let mut registry = context.mux.lock();
                if registry.panes.contains_key(&session.id()) {
                    registry.close_pane(session.id());
                }
                return Err(Error::Failed(failure));
            }
        }
        if self.print {
            context.reply.output = format!("{}\n", session.id());
        }
        Ok(())
    }
}

/// A name that is safe to show.
pub(super) fn name(text: &str) -> Result<String, String> {
    if text.contains(char::is_control) || text.chars().count() > LONGEST_NAME {
        return Err(format!(
            "a name has up to {LONGEST_NAME} characters, and no control characters"
        ));
    }
    Ok(text.into())
}

pub(super) fn workspace_name(text: &str) -> Result<String, String> {
    if text.trim().is_empty() || text.starts_with(['%', '-']) {
        return Err("a workspace name cannot be empty, or start with % or -".into());
    }
    name(text)
}
