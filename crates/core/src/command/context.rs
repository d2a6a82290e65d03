//! What every command needs: the config, its caller's place, and a way to attach.

use std::sync::Arc;

use sessmux_inventory::{Config, Purpose, Selection};

use super::Reply;
use crate::mux::{DETACHED, Opener, Registry, room};
use crate::session::Source;
use crate::window::Window;
use crate::{Area, Attachment, Caller, Error, Mux, PaneId, WorkspaceId, unblock};

pub(super) struct Context<'a> {
    pub(super) mux: &'a Mux,
    pub(super) caller: &'a Caller,
    pub(super) reply: Reply,
    /// Set if what the command shows goes to a new window, which is inside no workspace.
    window: Option<Window>,
    /// What that window is to show, and whether read-only.
    for_window: Option<(WorkspaceId, bool)>,
}

impl<'a> Context<'a> {
    pub(super) fn new(mux: &'a Mux, caller: &'a Caller) -> Self {
        Self { mux, caller, reply: Reply::default(), window: None, for_window: None }
    }

    /// Fails, before anything is opened, if there can be no window.
    pub(super) async fn new_window(&mut self) -> Result<Window, Error> {
        let config = self.config().await.unwrap_or_else(|_| self.mux.last_config());
        Window::prepare(&config, &self.caller.environment).await
    }

    /// Has `show` use a new window, which `finish` opens.
    pub(super) async fn aim_at_window(&mut self) -> Result<(), Error> {
        self.window = Some(self.new_window().await?);
        Ok(())
    }

    pub(super) async fn finish(mut self) -> Result<Reply, Error> {
        if let Some((window, (workspace, read_only))) = self.window.zip(self.for_window) {
            self.reply.warnings.extend(window.show(self.mux, workspace, read_only).await?);
        }
        Ok(self.reply)
    }

    pub(super) async fn config(&mut self) -> Result<Arc<Config>, Error> {
        let caller = self.caller.clone();
        let config = Arc::new(unblock(move || Ok(caller.load_config()?)).await?);
        *self.mux.0.last_config.lock() = config.clone();
        Ok(config)
    }

    /// For work that reaches no host, where a typo in the config must not stand between users and
    /// their running sessions.
    pub(super) async fn config_or_last(&mut self) -> Arc<Config> {
        self.config().await.unwrap_or_else(|error| {
            self.reply.warnings.push(error.to_string());
            self.mux.last_config()
        })
    }

    /// The config for a local pane. A key always gets its pane; a script gets the error.
    pub(super) async fn local_config(&mut self) -> Result<Arc<Config>, Error> {
        match self.caller.workspace {
            Some(_) => Ok(self.config_or_last().await),
            None => self.config().await,
        }
    }

    pub(super) async fn select(
        &mut self,
        config: &Arc<Config>,
        hosts: Selection,
    ) -> Result<Vec<Source>, Error> {
        let config = config.clone();
        let select = move || {
            let selected = config.select(&hosts.purpose(Purpose::Connect))?;
            sessmux_inventory::Bookmarks::note_opened(config.environment(), &selected.hosts);
            Ok(selected)
        };
        let selected = unblock(select).await?;
        self.reply.warnings.extend(selected.warnings);
        let source = |host| Source::Host(Box::new(host), self.mux.0.connector.clone());
        Ok(selected.hosts.into_iter().map(source).collect())
    }

    pub(super) fn opener(&self, config: Arc<Config>) -> Opener<'a> {
        Opener { mux: self.mux, config, environment: &self.caller.environment }
    }

    /// Whether the command comes from a key of an attached client, and not from a command line.
    pub(super) fn is_key(&self) -> bool {
        self.caller.workspace.is_some()
    }

    /// The pane that the caller's process runs in, which may have closed.
    pub(super) fn enclosing_pane(&self) -> Option<PaneId> {
        self.mux.0.server.pane_of(&self.caller.environment)
    }

    /// The pane that the command runs in, or whose key ran it.
    pub(super) fn own_pane(&self, registry: &Registry) -> Result<Option<PaneId>, Error> {
        let pane = match (self.caller.workspace, self.enclosing_pane()) {
            (Some(workspace), _) => registry.focus_of(workspace),
            (None, Some(pane)) => registry.panes.contains_key(&pane).then_some(pane),
            (None, None) => return Ok(None),
        };
        let closed =
            || Error::Failed("the pane that this runs in is closed; name another with -t".into());
        pane.map(Some).ok_or_else(closed)
    }

    pub(super) fn own_workspace(&self, registry: &Registry) -> Option<WorkspaceId> {
        let pane = self.own_pane(registry).ok()?.filter(|_| self.window.is_none())?;
        Some(registry.panes[&pane].workspace)
    }

    /// Fails, before anything is opened, unless `show` will have a terminal to show it in.
    pub(super) fn need_terminal(&self, advice: &str) -> Result<(), Error> {
        let has_own = self.caller.terminal().is_some() || self.window.is_some();
        if has_own || self.own_workspace(&self.mux.lock()).is_some() {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "attaching needs a terminal, and standard input is not one; {advice}"
        )))
    }

    /// The room that a new workspace starts with.
    pub(super) fn room(&self, registry: &Registry, detached: bool) -> Area {
        match (self.own_workspace(registry), self.caller.terminal()) {
            (Some(own), _) if !detached => registry.workspaces[&own].area,
            (None, Some(terminal)) if !detached && self.window.is_none() => room(terminal),
            _ => Area::of(DETACHED),
        }
    }

    /// Attaches the caller's terminal. From inside, it switches the client that is already there,
    /// which keeps a workspace from ever showing itself.
    pub(super) fn show(&mut self, workspace: WorkspaceId, read_only: bool) -> Result<(), Error> {
        if self.window.is_some() {
            self.for_window = Some((workspace, read_only));
            return Ok(());
        }
        let mut registry = self.mux.lock();
        let Some(own) = self.own_workspace(&registry) else {
            drop(registry);
            self.reply.attachment =
                Some(Attachment::new(self.mux, self.caller, workspace, read_only));
            return Ok(());
        };
        match registry.leading_client(own) {
            _ if read_only => {
                return Err(Error::Failed(
                    "cannot attach read-only from inside a pane; use another terminal".into(),
                ));
            }
            Some(client) => registry.switch_client(client, workspace),
            None if own == workspace => {}
            None => {
                self.reply.warnings.push("no terminal shows this pane, so none was switched".into())
            }
        }
        Ok(())
    }
}
