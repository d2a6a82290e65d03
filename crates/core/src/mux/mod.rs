//! The state of a server.

mod broadcast;
mod client;
mod delivery;
mod descriptors;
mod marks;
mod membership;
mod moving;
mod open;
mod registry;
mod server;
mod stage;
mod tab;
mod target;
mod workspace;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use sessmux_inventory::Config;
use sessmux_transport::Connector;

pub(crate) use client::Client;
pub(crate) use delivery::Receivers;
pub use marks::Mark;
pub(crate) use open::Opener;
pub(crate) use registry::{Pane, Registry};
use server::Server;
pub use stage::Progress;
pub(crate) use stage::Stage;
pub(crate) use tab::{Tab, has_room_beside};
pub(crate) use workspace::{DETACHED, Workspace, room};

use crate::saved::Keeper;
use crate::session::Report;
use crate::{Automation, Event, Events, PaneId, Session};

type Hook = Box<dyn Fn(&Arc<Session>) + Send>;

/// Owns every workspace and session. Clones share them. It needs a tokio runtime.
#[derive(Clone)]
pub struct Mux(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    registry: Mutex<Registry>,
    hooks: Mutex<Vec<Hook>>,
    automation: Mutex<Option<Arc<dyn Automation>>>,
    pub(crate) server: Server,
    pub(crate) connector: Connector,
    pub(crate) keeper: Keeper,
    /// The last config that loaded, so that a typo in it locks nobody out.
    pub(crate) last_config: Mutex<Arc<Config>>,
    /// What was sent from compose lines, the newest first. It may hold secrets, and is never saved.
    pub(crate) composed: Mutex<VecDeque<String>>,
    /// What was copied last. It is never saved either.
    pub(crate) buffer: Mutex<bytes::Bytes>,
}

impl Mux {
    /// An empty one. Programs in its panes are told to reach it at `socket`.
    pub fn new(socket: PathBuf) -> Self {
        Self(Arc::new(Shared {
            registry: Mutex::new(Registry::new()),
            hooks: Mutex::default(),
            automation: Mutex::default(),
            keeper: Keeper::new(&socket),
            server: Server::new(socket),
            connector: Connector::new(),
            last_config: Mutex::default(),
            composed: Mutex::default(),
            buffer: Mutex::default(),
        }))
    }

    /// Subscribes to events.
    pub fn events(&self) -> Events {
        Events(self.lock().events.subscribe())
    }

    /// Has `hook` called with each new session, before its first byte. It must not call back
    /// into the `Mux`.
    pub fn on_session(&self, hook: impl Fn(&Arc<Session>) + Send + 'static) {
        self.0.hooks.lock().push(Box::new(hook));
    }

    /// Has `automation` serve the sessions that are opened from now on.
    pub fn automate(&self, automation: impl Automation + 'static) {
        *self.0.automation.lock() = Some(Arc::new(automation));
    }

    pub(crate) fn automation(&self) -> Option<Arc<dyn Automation>> {
        self.0.automation.lock().clone()
    }

    /// Whether it has no workspace.
    pub fn is_empty(&self) -> bool {
        self.lock().workspaces.is_empty()
    }

    /// Closes every workspace.
    pub fn close(&self) {
        let mut registry = self.lock();
        while let Ok(workspace) = registry.last_workspace() {
            registry.close_workspace(workspace);
        }
    }

    pub(crate) fn last_config(&self) -> Arc<Config> {
        self.0.last_config.lock().clone()
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Registry> {
        self.0.registry.lock()
    }

    fn hear(&self, id: PaneId, report: Report) {
        let mut registry = self.lock();
        let Some(pane) = registry.panes.get(&id) else { return };
        match report {
            Report::Done => {
                registry.changes.note_exit();
                registry.retire_pane(id);
            }
            Report::Stirred(mark) => registry.mark(id, mark),
            Report::Notice(notice) => {
                let workspace = pane.workspace;
                for client in registry.clients.values_mut().filter(|it| it.workspace == workspace) {
                    client.tell(&notice);
                }
            }
            Report::StateChanged => {
                registry.redraw(pane.workspace);
                _ = registry.events.send(Event::StateChanged(id));
            }
        }
    }
}
