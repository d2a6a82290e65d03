//! Running logout steps before panes close.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use crate::{Mux, Session, Work, WorkspaceId};

/// How long closing a workspace waits for its hosts.
const PATIENCE: Duration = Duration::from_secs(10);

impl Mux {
    /// The logout of a session. It is given once, so that closing again always closes.
    pub(super) fn logout(&self, session: &Arc<Session>) -> Option<Work<Result<(), String>>> {
        let line = session.line().filter(|_| session.take_logout())?;
        self.automation()?.closing(&line)
    }

    /// Logs out of one workspace or of all, as far as that goes, and gives the failures.
    pub(super) async fn log_out(&self, workspace: Option<WorkspaceId>) -> Vec<String> {
        let sessions: Vec<_> = {
            let registry = self.lock();
            let panes = registry
                .panes
                .values()
                .filter(|pane| workspace.is_none_or(|id| id == pane.workspace));
            panes.map(|pane| pane.session.clone()).collect()
        };
        let logouts =
            JoinSet::from_iter(sessions.iter().filter_map(|session| self.logout(session)));
        match tokio::time::timeout(PATIENCE, logouts.join_all()).await {
            Ok(results) => results.into_iter().filter_map(Result::err).collect(),
            Err(_) => {
                vec![format!("some logout steps had not ended after {} s", PATIENCE.as_secs())]
            }
        }
    }
}
