use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Target, workspace_name};
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Switch {
    #[command(flatten)]
    target: Target,
    /// Which way to go from the target's workspace
    step: Option<Step>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
enum Step {
    Next,
    Previous,
    /// The other one that was used last
    Last,
}

impl Switch {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        context.need_terminal("`focus` chooses a pane without one")?;
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let own = registry.panes[&pane].workspace;
        let (before, after) = (registry.workspaces.range(..own), registry.workspaces.range(own..));
        let mut others = after.skip(1).chain(before).collect::<Vec<_>>().into_iter();
        let found = match self.step {
            Some(Step::Next) => others.next(),
            Some(Step::Previous) => others.next_back(),
            Some(Step::Last) => others.max_by_key(|(_, workspace)| workspace.used),
            None => {
                let index = registry.tab_index(pane);
                registry.workspace_mut(own).select(index);
                registry.change_tab(pane, |tab, _| {
                    tab.zoomed &= tab.focus == pane;
                    tab.focus = pane;
                });
                drop(registry);
                return context.show(own, false);
            }
        };
        let none = || Error::Failed("there is no other workspace; `new` makes one".into());
        let workspace = *found.ok_or_else(none)?.0;
        drop(registry);
        context.show(workspace, false)
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Rename {
    #[command(flatten)]
    target: Target,
    /// The new name
    #[arg(value_parser = workspace_name)]
    name: String,
}

impl Rename {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let id = self.target.workspace(context, &registry)?;
        if registry.workspace_named(&self.name).is_some_and(|other| other != id) {
            let why = format!("there is already a workspace named {}; choose another", self.name);
            return Err(Error::Failed(why));
        }
        registry.workspace_mut(id).name = self.name;
        registry.redraw(id);
        Ok(())
    }
}
