//! Finding the pane or workspace that a name means.

use sessmux_inventory::nearest;

use super::Registry;
use crate::{Error, PaneId, WorkspaceId};

/// An error lists no more panes than this.
const LISTED: usize = 12;

impl Registry {
    pub(crate) fn workspace_named(&self, name: &str) -> Option<WorkspaceId> {
        self.workspaces.iter().find(|(_, workspace)| workspace.name == name).map(|(id, _)| *id)
    }

    pub(crate) fn find_workspace(&self, name: &str) -> Result<WorkspaceId, Error> {
        self.workspace_named(name).ok_or_else(|| {
            let names = self.workspaces.values().map(|workspace| workspace.name.as_str());
            let hint = hint(name, names, "`sessmux ls` lists them");
            Error::Failed(format!("there is no workspace named {name:?}; {hint}"))
        })
    }

    pub(crate) fn last_workspace(&self) -> Result<WorkspaceId, Error> {
        let last = self.workspaces.iter().max_by_key(|(_, workspace)| workspace.used);
        let none = || Error::Failed("there is no workspace; `sessmux new` makes one".into());
        last.map(|(id, _)| *id).ok_or_else(none)
    }

    pub(crate) fn focus_of(&self, workspace: WorkspaceId) -> Option<PaneId> {
        Some(self.workspaces.get(&workspace)?.tab().focus)
    }

    /// The one pane that a workspace name, pane id or host name means. It is never a guess.
    pub(crate) fn find_pane(&self, name: &str) -> Result<PaneId, Error> {
        if let Some(id) = PaneId::parse(name).filter(|id| self.panes.contains_key(id)) {
            return Ok(id);
        }
        let of_host = self.panes.iter().filter(|(_, pane)| pane.session.host() == Some(name));
        let mut found: Vec<_> = of_host.map(|(id, _)| *id).collect();
        found.extend(self.workspace_named(name).and_then(|id| self.focus_of(id)));
        found.sort();
        found.dedup();
        match found[..] {
            [pane] => Ok(pane),
            [] => {
                let workspaces = self.workspaces.values().map(|workspace| workspace.name.as_str());
                let hosts = self.panes.values().filter_map(|pane| pane.session.host());
                let hint = hint(name, workspaces.chain(hosts), "`sessmux panes` lists them");
                Err(Error::Failed(format!(
                    "no pane, workspace or connected host is named {name:?}; {hint}"
                )))
            }
            _ => Err(Error::Usage(format!(
                "{name} could mean {} panes; name one by its id: {}",
                found.len(),
                self.describe(&found)
            ))),
        }
    }

    fn describe(&self, panes: &[PaneId]) -> String {
        let describe = |id| {
            let pane = &self.panes[id];
            format!(
                "{id} ({} in workspace {})",
                pane.session.label(),
                self.workspaces[&pane.workspace].name
            )
        };
        let more = (panes.len() > LISTED).then(|| "and more".into());
        panes.iter().take(LISTED).map(describe).chain(more).collect::<Vec<_>>().join(", ")
    }
}

fn hint<'a>(name: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    nearest(name, known).map_or(otherwise.into(), |near| format!("did you mean {near}?"))
}
