//! Keeping the groups of a tab up to date while a client shows them.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::{Folder, Groups};
use crate::id::TabId;
use crate::mux::{Registry, Shared};
use crate::{Mux, Session, WorkspaceId};

/// Screens are compared once none has changed for this long. Sooner, hosts would be split by
/// nothing but their speed.
const REST: Duration = Duration::from_millis(30);
/// How long a host may take to answer a key before the others stop waiting for it.
const LAG: Duration = Duration::from_millis(400);
/// Output that never rests is compared this often, or less often while the user types.
const BUSY: Duration = Duration::from_millis(500);
const TYPING: Duration = Duration::from_secs(2);

/// Its task runs until it is dropped.
pub(crate) struct Follower {
    pub(crate) wake: Arc<Notify>,
    task: AbortHandle,
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Follower {
    pub(crate) fn start(mux: &Mux, workspace: WorkspaceId, tab: TabId) -> Self {
        let folder = Folder::default();
        let wake = folder.wake.clone();
        Self {
            wake,
            task: tokio::spawn(follow(folder, Arc::downgrade(&mux.0), workspace, tab))
                .abort_handle(),
        }
    }
}

async fn follow(
    mut folder: Folder,
    mux: Weak<Shared>,
    workspace: WorkspaceId,
    tab: TabId,
) -> Option<()> {
    loop {
        let (sessions, masks) = Mux(mux.upgrade()?).to_fold(workspace, tab)?;
        folder.adopt(&sessions, &masks);
        let groups = folder.groups().await;
        Mux(mux.upgrade()?).lock().publish(workspace, tab, groups)?;
        folder.wake.notified().await;
        folder.note_changes();
        let began = Instant::now();
        loop {
            tokio::time::sleep(REST).await;
            let is_busy = folder.note_changes()
                || sessions.iter().any(|it| it.silence().is_some_and(|time| time < LAG));
            let is_typing = || sessions.iter().any(|it| it.is_being_typed_into(BUSY));
            if !is_busy || began.elapsed() > TYPING || began.elapsed() > BUSY && !is_typing() {
                break;
            }
        }
    }
}

impl Mux {
    /// The sessions of a tab, and the masks for them.
    fn to_fold(
        &self,
        workspace: WorkspaceId,
        tab: TabId,
    ) -> Option<(Vec<Arc<Session>>, Vec<String>)> {
        let config = self.last_config();
        let registry = self.lock();
        let tab = registry.workspaces.get(&workspace)?.tabs.iter().find(|own| own.id == tab)?;
        let sessions =
            tab.layout.panes().into_iter().map(|pane| registry.panes[&pane].session.clone());
        Some((sessions.collect(), [&config.cluster().masks[..], &tab.masks].concat()))
    }

    /// The groups that the user sees, or else fresh ones.
    pub(crate) async fn groups(&self, workspace: WorkspaceId, tab: TabId) -> Option<Groups> {
        let shown = self.lock().tab_mut(workspace, tab)?.shown_groups();
        if shown.is_some() {
            return shown;
        }
        let ((sessions, masks), mut folder) = (self.to_fold(workspace, tab)?, Folder::default());
        folder.adopt(&sessions, &masks);
        Some(folder.groups().await)
    }
}

impl Registry {
    fn publish(&mut self, workspace: WorkspaceId, tab: TabId, groups: Groups) -> Option<()> {
        self.tab_mut(workspace, tab)?.groups = Some(groups);
        self.redraw(workspace);
        Some(())
    }
}
