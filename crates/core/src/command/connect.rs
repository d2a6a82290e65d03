use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Selection, fold_names};

use super::Context;
use super::options::Destination;
use crate::Error;
use crate::session::Source;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Connect {
    #[command(flatten)]
    destination: Destination,
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port or ssh:// URLs
    #[arg(required = true)]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Tabs,
    Cluster,
}

impl Connect {
    pub(super) async fn in_tabs(self, context: &mut Context<'_>) -> Result<(), Error> {
        self.run(context, Shape::Tabs).await
    }

    pub(super) async fn in_one_tab(self, context: &mut Context<'_>) -> Result<(), Error> {
        self.run(context, Shape::Cluster).await
    }

    async fn run(self, context: &mut Context<'_>, shape: Shape) -> Result<(), Error> {
        let config = context.config().await?;
        let sources =
            context.select(&config, Selection::new(&self.hosts).exclude(&self.exclude)).await?;
        open(context, config, &self.destination, sources, shape)
    }
}

/// Opens hosts in the named workspace, or else the caller's own, or else a new one.
pub(super) fn open(
    context: &mut Context,
    config: Arc<Config>,
    destination: &Destination,
    mut sources: Vec<Source>,
    shape: Shape,
) -> Result<(), Error> {
    if sources.is_empty() {
        return Err(Error::Usage(
            "no host is left to connect to; `sessmux hosts` lists them".into(),
        ));
    }
    destination.check(context)?;
    let mut registry = context.mux.lock();
    let opener = context.opener(config);
    opener.admit(&registry, &mut sources)?;
    let existing = match &destination.name {
        Some(name) => registry.workspace_named(name),
        None => context.own_workspace(&registry),
    };
    let workspace = existing.map_or_else(|| destination.make(context, &mut registry), Ok)?;
    let first = registry.workspaces[&workspace].tabs.len();
    match shape {
        Shape::Tabs => sources
            .into_iter()
            .for_each(|source| _ = opener.tab(&mut registry, workspace, vec![source])),
        Shape::Cluster => {
            let name =
                fold_names(sources.iter().filter_map(Source::host).map(|host| host.name.as_str()));
            let pane = opener.tab(&mut registry, workspace, sources);
            registry.change_tab(pane, |tab, _| {
                (tab.name, tab.broadcast, tab.is_cluster) = (Some(name), true, true)
            });
        }
    }
    if !destination.detached {
        registry.workspace_mut(workspace).select(first);
    }
    drop(registry);
    destination.finish(context, workspace)
}
