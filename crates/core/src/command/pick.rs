//! The server's half of the connection manager.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Bookmarks, Catalog, Config, fold_names};

use super::Context;
use super::connect::{self, Shape};
use super::options::{Destination, name, workspace_name};
use crate::id::ClientId;
use crate::layout::Axis;
use crate::mux::Registry;
use crate::session::Source;
use crate::{Caller, Error, Mux, Notice, PaneId, unblock};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Pick {
    /// The name of the workspace
    #[arg(short = 's', long, value_parser = workspace_name)]
    name: Option<String>,
    /// Start with this search
    #[arg(value_parser = name)]
    search: Option<String>,
    /// Show it in a new terminal window
    #[arg(short, long)]
    window: bool,
}

/// A `pick` that its client has not shown yet.
pub(crate) struct Request {
    caller: Caller,
    search: String,
    /// The shell of a workspace that was made only to show the manager in.
    stand_in: Option<PaneId>,
}

impl Pick {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        if self.window {
            return self.in_window(context).await;
        }
        context.need_terminal("`sessmux hosts` lists the hosts without one")?;
        let destination = Destination { name: self.name, ..Destination::default() };
        let own = context.own_workspace(&context.mux.lock());
        let config = match own {
            Some(_) => context.mux.last_config(),
            None => context.config_or_last().await,
        };
        let mut registry = context.mux.lock();
        let own = context.own_workspace(&registry);
        let leader = own.and_then(|own| registry.leading_client(own));
        if own.is_some() && leader.is_none_or(|client| registry.clients[&client].read_only) {
            return Err(Error::Failed(
                "no terminal that can type shows this pane; attach one first".into(),
            ));
        }
        let existing = destination.name.as_ref().map_or(own, |name| registry.workspace_named(name));
        let (workspace, stand_in) = match existing {
            Some(workspace) => (workspace, None),
            None => {
                registry.check_room(&[Source::Shell])?;
                let workspace = destination.make(context, &mut registry)?;
                let pane =
                    context.opener(config).tab(&mut registry, workspace, vec![Source::Shell]);
                registry.set_saving(pane, crate::saved::Saving::OnceUsed);
                (workspace, Some(pane))
            }
        };
        drop(registry);
        if own != Some(workspace) {
            context.show(workspace, false)?;
        }
        let id = leader.or(context.reply.attachment.as_ref().map(|it| it.id()));
        let mut registry = context.mux.lock();
        if let Some(client) = id.and_then(|id| registry.clients.get_mut(&id)) {
            let (caller, search) = (context.caller.clone(), self.search.unwrap_or_default());
            client.pick = Some(Request { caller, search, stand_in });
            client.stale.raise();
        }
        Ok(())
    }

    async fn in_window(self, context: &mut Context<'_>) -> Result<(), Error> {
        let mut arguments = vec!["pick"];
        arguments.extend(self.name.iter().flat_map(|name| ["-s", name]));
        arguments.extend(self.search.iter().flat_map(|search| ["--", search]));
        let warning = context.new_window().await?.run(context.mux, &arguments).await?;
        context.reply.warnings.extend(warning);
        Ok(())
    }
}

/// How picked hosts are opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opening {
    /// A tab for each.
    Tabs,
    /// Panes of the tab that shows. They join no broadcast.
    Splits,
    /// One tab that broadcasts.
    Cluster,
    /// A tab for each, in a new workspace and a new terminal window.
    Window,
}

/// What one client's connection manager reads and opens hosts through. Dropping it closes a
/// workspace that was made for it and is still unused.
pub struct Picker {
    mux: Mux,
    client: ClientId,
    request: Request,
}

impl Picker {
    pub(crate) fn take(mux: &Mux, client: ClientId) -> Option<Self> {
        let request = mux.lock().clients.get_mut(&client)?.pick.take()?;
        Some(Self { mux: mux.clone(), client, request })
    }

    /// The search to start with.
    pub fn search(&self) -> &str {
        &self.request.search
    }

    /// Whom `pick` was run for.
    pub fn caller(&self) -> &Caller {
        &self.request.caller
    }

    /// Opens hosts, unless one of them no longer leads where `seen` says.
    pub async fn open(
        &self,
        seen: Arc<Catalog>,
        names: Vec<String>,
        how: Opening,
    ) -> Result<(), Error> {
        let (config, mut selected) = unblock(move || {
            let (config, selected) = seen.confirm(&names)?;
            Bookmarks::note_opened(config.environment(), &selected.hosts);
            Ok((config, selected))
        })
        .await?;
        let source = |host| Source::Host(Box::new(host), self.mux.0.connector.clone());
        let sources = selected.hosts.into_iter().map(source).collect();
        let mut caller = self.request.caller.clone();
        caller.workspace = self.mux.lock().clients.get(&self.client).map(|it| it.workspace);
        let mut context = Context::new(&self.mux, &caller);
        let to = &Destination { window: how == Opening::Window, ..Destination::default() };
        to.aim(&mut context).await?;
        match how {
            Opening::Splits => self.split(&context, config, sources)?,
            Opening::Cluster => connect::open(&mut context, config, to, sources, Shape::Cluster)?,
            _ => connect::open(&mut context, config, to, sources, Shape::Tabs)?,
        }
        selected.warnings.extend(context.finish().await?.warnings);
        self.dismiss_stand_in();
        if let Some(client) = self.mux.lock().clients.get_mut(&self.client) {
            Notice::new(&selected.warnings.join("\n")).replace(&mut client.notice);
        }
        Ok(())
    }

    /// Sends hosts their Wake-on-LAN packets, and says to which. The second text names the others.
    pub async fn wake(
        &self,
        seen: Arc<Catalog>,
        names: Vec<String>,
    ) -> Result<(String, Option<String>), Error> {
        let hosts = unblock(move || Ok(seen.confirm(&names)?.1.hosts)).await?;
        let mut trouble = connect::without_mac(hosts.iter())?;
        let mut woken = Vec::new();
        for host in hosts.iter().filter(|host| host.wake.is_some()) {
            match sessmux_transport::wake(host).await {
                Ok(()) => woken.push(host.name.as_str()),
                Err(error) => trouble = Some(error.to_string()),
            }
        }
        match trouble {
            Some(trouble) if woken.is_empty() => Err(Error::Failed(trouble)),
            trouble => Ok((fold_names(woken), trouble)),
        }
    }

    fn split(
        &self,
        context: &Context,
        config: Arc<Config>,
        mut sources: Vec<Source>,
    ) -> Result<(), Error> {
        let mut registry = self.mux.lock();
        let closed = || Error::Failed("the workspace has closed".into());
        let pane = context.own_pane(&registry)?.ok_or_else(closed)?;
        let (opener, workspace) = (context.opener(config), registry.panes[&pane].workspace);
        opener.admit(&registry, &mut sources)?;
        if self.unused_stand_in(&registry) == Some(pane) {
            opener.tab(&mut registry, workspace, sources);
            registry.workspace_mut(workspace).select_newest();
        } else if sources.len() == 1 {
            let tiles = registry.tab_of(pane).layout.tiles(registry.workspaces[&workspace].area);
            // A cell is about twice as high as it is wide.
            let is_wide =
                tiles.iter().any(|(own, tile)| *own == pane && tile.columns > 2 * tile.rows);
            let axis = if is_wide { Axis::Across } else { Axis::Down };
            opener.split(&mut registry, pane, axis, sources.remove(0), true)?;
        } else {
            let tab = registry.tab_of(pane);
            let (old, is_quiet) = (tab.layout.panes(), !tab.broadcast && !tab.is_cluster);
            opener.join(&mut registry, pane, sources);
            let mut new = registry.tab_of(pane).layout.panes();
            new.retain(|id| !old.contains(id));
            for id in &new {
                registry.panes.entry(*id).and_modify(|pane| pane.member &= is_quiet);
            }
            registry.change_tab(pane, |tab, _| {
                tab.wide.iter_mut().for_each(|wide| wide.retain(|id| !new.contains(id)));
                (tab.focus, tab.zoomed) = (new.first().copied().unwrap_or(pane), false);
            });
        }
        Ok(())
    }

    /// One that has taken input may run anything, and another client may be about to use it.
    fn unused_stand_in(&self, registry: &Registry) -> Option<PaneId> {
        self.request.stand_in.filter(|pane| {
            registry.panes.get(pane).is_some_and(|pane| {
                !pane.session.has_taken_input()
                    && registry.clients_of(pane.workspace).all(|(id, _)| id == self.client)
            })
        })
    }

    fn dismiss_stand_in(&self) {
        let mut registry = self.mux.lock();
        let pane = self.unused_stand_in(&registry);
        pane.into_iter().for_each(|pane| registry.close_pane(pane));
    }
}

impl Drop for Picker {
    fn drop(&mut self) {
        self.dismiss_stand_in();
    }
}
