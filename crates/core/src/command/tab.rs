use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Program, Target, name};
use crate::Error;
use crate::mux::{Opener, Workspace};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Open {
    #[command(flatten)]
    target: Target,
    /// Stay on the current tab
    #[arg(short, long)]
    detached: bool,
    /// A host to connect to
    #[arg(conflicts_with = "command")]
    host: Option<String>,
    #[command(flatten)]
    program: Program,
}

impl Open {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (config, source) = self.program.or_host(self.host.as_ref(), context).await?;
        let environment = &context.environment_beside(&self.target, &source).await?;
        let session = {
            let mut registry = context.mux.lock();
            let id = self.target.workspace(context, &registry)?;
            registry.check_room(std::slice::from_ref(&source))?;
            let opener = Opener { environment, ..context.opener(config) };
            let pane = opener.tab(&mut registry, id, vec![source]);
            if !self.detached {
                registry.workspace_mut(id).select_newest();
            }
            registry.panes[&pane].session.clone()
        };
        self.program.started(context, session).await
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Select {
    #[command(flatten)]
    target: Target,
    /// Its number, from 0, or next, previous or last (the one before this)
    #[arg(value_parser = which)]
    tab: Which,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Which {
    Number(usize),
    Next,
    Previous,
    Last,
}

pub(super) fn which(text: &str) -> Result<Which, &'static str> {
    match text {
        "next" => Ok(Which::Next),
        "previous" => Ok(Which::Previous),
        "last" => Ok(Which::Last),
        _ => text.parse().map(Which::Number).map_err(|_| "give a number, next, previous or last"),
    }
}

impl Which {
    pub(super) fn index(self, workspace: &Workspace) -> Result<usize, Error> {
        let (current, count) = (workspace.current, workspace.tabs.len());
        match self {
            Self::Next => Ok((current + 1) % count),
            Self::Previous => Ok((current + count - 1) % count),
            Self::Last => Ok(workspace.previous().unwrap_or(current)),
            Self::Number(number) if number < count => Ok(number),
            Self::Number(number) => {
                Err(Error::Failed(format!("there is no tab {number}; the last is {}", count - 1)))
            }
        }
    }
}

impl Select {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let id = self.target.workspace(context, &registry)?;
        let workspace = registry.workspace_mut(id);
        workspace.select(self.tab.index(workspace)?);
        registry.redraw(id);
        Ok(())
    }

    /// Moves the target's tab to the place of the one that is named.
    pub(super) fn reorder(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let (id, from) = (registry.panes[&pane].workspace, registry.tab_index(pane));
        let workspace = registry.workspace_mut(id);
        let (count, current) = (workspace.tabs.len(), workspace.tab().id);
        let to = match self.tab {
            Which::Next => (from + 1) % count,
            Which::Previous => (from + count - 1) % count,
            other => other.index(workspace)?,
        };
        let tab = workspace.tabs.remove(from);
        workspace.tabs.insert(to, tab);
        workspace.current = workspace.position(current).expect("it is still there");
        registry.redraw(id);
        Ok(())
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Rename {
    #[command(flatten)]
    target: Target,
    /// The new name; with an empty one, the tab goes by its focused pane
    #[arg(value_parser = name)]
    name: String,
}

impl Rename {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry
            .change_tab(pane, |tab, _| tab.name = Some(self.name).filter(|name| !name.is_empty()));
        Ok(())
    }
}
