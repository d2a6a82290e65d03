use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Program, Target, name};
use crate::Error;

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
        let session = {
            let mut registry = context.mux.lock();
            let id = registry.panes[&self.target.pane(context, &registry)?].workspace;
            registry.check_room(std::slice::from_ref(&source))?;
            let pane = context.opener(config).tab(&mut registry, id, vec![source]);
            if !self.detached {
                let workspace = registry.workspace_mut(id);
                workspace.select(workspace.tabs.len() - 1);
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
enum Which {
    Number(usize),
    Next,
    Previous,
    Last,
}

fn which(text: &str) -> Result<Which, &'static str> {
    match text {
        "next" => Ok(Which::Next),
        "previous" => Ok(Which::Previous),
        "last" => Ok(Which::Last),
        _ => text.parse().map(Which::Number).map_err(|_| "give a number, next, previous or last"),
    }
}

impl Select {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let id = registry.panes[&self.target.pane(context, &registry)?].workspace;
        let workspace = registry.workspace_mut(id);
        let (current, count) = (workspace.current, workspace.tabs.len());
        workspace.select(match self.tab {
            Which::Next => (current + 1) % count,
            Which::Previous => (current + count - 1) % count,
            Which::Last => workspace.previous().unwrap_or(current),
            Which::Number(number) if number < count => number,
            Which::Number(number) => {
                return Err(Error::Failed(format!(
                    "there is no tab {number}; the last is {}",
                    count - 1
                )));
            }
        });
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
