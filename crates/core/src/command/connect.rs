use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Host, Selection, fold_names};

use super::Context;
use super::options::Destination;
use crate::Error;
use crate::session::Source;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Connect {
    #[command(flatten)]
    destination: Destination,
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port, or URLs of ssh, telnet, tcp or serial
    #[arg(required = true)]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
    /// Wake each host that has a `mac`, and wait for it
    #[arg(long)]
    wake: bool,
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
        let mut sources =
            context.select(&config, Selection::new(&self.hosts).exclude(&self.exclude)).await?;
        if self.wake {
            context.reply.warnings.extend(wake_first(&mut sources)?);
        }
        self.destination.aim(context).await?;
        open(context, config, &self.destination, sources, shape)
    }
}

/// Gives a warning if only some can be woken.
fn wake_first(sources: &mut [Source]) -> Result<Option<String>, Error> {
    for source in &mut *sources {
        if let Source::Host(host, _) = source {
            host.wake.iter_mut().for_each(|wake| wake.on_connect = true);
        }
    }
    without_mac(sources.iter().filter_map(Source::host))
}

/// Names the hosts that cannot be woken. It is an error if that is all of them.
pub(super) fn without_mac<'a>(
    hosts: impl Iterator<Item = &'a Host>,
) -> Result<Option<String>, Error> {
    let (lacking, able): (Vec<_>, Vec<_>) = hosts.partition(|host| host.wake.is_none());
    let names = fold_names(lacking.iter().map(|host| host.name.as_str()));
    let text = format!("{names} cannot be woken without a MAC address; set the key `mac`");
    match (lacking.is_empty(), able.is_empty()) {
        (true, _) => Ok(None),
        (false, true) => Err(Error::Usage(text)),
        (false, false) => Ok(Some(text)),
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
