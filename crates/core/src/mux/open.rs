//! Opening panes.

use std::sync::Arc;

use sessmux_inventory::Config;
use sessmux_secrets::Environment;

use super::{Mux, Pane, Registry, Tab};
use crate::id::TabId;
use crate::layout::{Axis, Preset};
use crate::saved::Saving;
use crate::session::{Origin, Report, Source};
use crate::{Error, Event, PaneId, Session, WorkspaceId};

/// Opens panes with one caller's config and variables. Sessions start once they have their size.
pub(crate) struct Opener<'a> {
    pub(crate) mux: &'a Mux,
    pub(crate) config: Arc<Config>,
    pub(crate) environment: &'a Environment,
}

impl Opener<'_> {
    /// Readies the sources of one command, if all of them fit. Their hosts share the question for a
    /// password, and no other host gets its answer.
    pub(crate) fn admit(&self, registry: &Registry, sources: &mut [Source]) -> Result<(), Error> {
        registry.check_room(sources)?;
        let together = self.mux.0.connector.together(sources.iter().filter_map(Source::host));
        for source in sources {
            if let Source::Host(_, connector) = source {
                *connector = together.clone();
            }
        }
        Ok(())
    }

    /// Adds a tab that tiles one or more sources, and returns its first pane.
    pub(crate) fn tab(
        &self,
        registry: &mut Registry,
        workspace: WorkspaceId,
        sources: Vec<Source>,
    ) -> PaneId {
        let id = TabId(registry.new_id());
        let add = |source| self.add(registry, workspace, id, source, true);
        let panes: Vec<_> = sources.into_iter().map(add).collect();
        registry.workspace_mut(workspace).tabs.push(Tab::new(id, panes[0]));
        registry.change_tab(panes[0], |tab, area| {
            tab.layout = Preset::Tiled.arrange(&panes, area);
            tab.preset = (panes.len() > 1).then_some(Preset::Tiled);
        });
        panes.iter().for_each(|&pane| self.mux.start(registry, pane));
        panes[0]
    }

    /// Splits a pane. The new one never joins a running broadcast by itself.
    pub(crate) fn split(
        &self,
        registry: &mut Registry,
        pane: PaneId,
        axis: Axis,
        source: Source,
        focus: bool,
    ) -> Result<PaneId, Error> {
        let Pane { workspace, tab: id, .. } = registry.panes[&pane];
        registry.check_split(pane, axis)?;
        let tab = registry.tab_of(pane);
        registry.check_room(std::slice::from_ref(&source))?;
        let member = !tab.broadcast && !tab.is_cluster;
        let new = self.add(registry, workspace, id, source, member);
        registry.change_tab(pane, |tab, _| {
            tab.layout.split(pane, axis, new);
            tab.zoomed = false;
            if focus {
                tab.focus = new;
            }
        });
        self.mux.start(registry, new);
        Ok(new)
    }

    /// Adds panes to the tab of `pane`, and tiles it afresh. They join the broadcast of a cluster
    /// from its next line on, or once it is widened.
    pub(crate) fn join(&self, registry: &mut Registry, pane: PaneId, sources: Vec<Source>) {
        let Pane { workspace, tab: id, .. } = registry.panes[&pane];
        let tab = registry.tab_of(pane);
        let (old, joins) = (tab.layout.panes(), tab.is_cluster || !tab.broadcast);
        let member = joins && tab.wide.is_none();
        let add = |source| self.add(registry, workspace, id, source, member);
        let new: Vec<_> = sources.into_iter().map(add).collect();
        if let Some(wide) = registry.tab_mut(workspace, id).and_then(|tab| tab.wide.as_mut()) {
            wide.extend(new.iter().filter(|_| joins));
        }
        registry.retile(pane, &[&old[..], &new].concat());
        registry.align_members(pane);
        new.iter().for_each(|&pane| self.mux.start(registry, pane));
    }

    pub(crate) fn origin(&self, pane: PaneId, source: Source) -> Origin {
        let mut environment = self.environment.clone();
        if source.is_local() {
            self.config.secret_variables().iter().for_each(|name| environment.remove(name));
            self.mux.0.server.introduce(&mut environment, pane);
        }
        self.mux.0.server.share_agent(&mut environment);
        Origin {
            source,
            environment,
            config: self.config.clone(),
            connector: self.mux.0.connector.clone(),
        }
    }

    pub(crate) fn add(
        &self,
        registry: &mut Registry,
        workspace: WorkspaceId,
        tab: TabId,
        source: Source,
        member: bool,
    ) -> PaneId {
        let id = PaneId(registry.next_pane);
        registry.next_pane += 1;
        let mux = Arc::downgrade(&self.mux.0);
        let report = move |report: Report| _ = mux.upgrade().map(|mux| Mux(mux).hear(id, report));
        let origin = self.origin(id, source);
        let (history, automation) = (self.config.ui().history, self.mux.automation());
        let session = Session::new(id, origin, super::DETACHED, history, automation, report);
        session.take_look(&self.config);
        if let Some(colors) = &registry.workspaces[&workspace].colors {
            session.set_colors(colors.clone());
        }
        let mut pane = Pane { session, workspace, tab, member, saving: Saving::Always };
        pane.set_member(member);
        registry.panes.insert(id, pane);
        id
    }
}

impl Mux {
    pub(crate) fn start(&self, registry: &Registry, pane: PaneId) {
        let session = &registry.panes[&pane].session;
        self.0.hooks.lock().iter().for_each(|hook| hook(session));
        session.start();
        _ = registry.events.send(Event::Opened(pane));
    }
}
