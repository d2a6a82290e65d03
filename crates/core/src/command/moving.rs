use serde::{Deserialize, Serialize};

use super::Context;
use super::focus::Step;
use super::options::Target;
use super::tab::{Which, which};
use crate::Error;
use crate::layout::Axis;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Swap {
    #[command(flatten)]
    target: Target,
    /// Where the other pane is
    #[arg(required_unless_present = "with")]
    step: Option<Step>,
    /// The other pane, by its id or host
    #[arg(long, value_name = "T", conflicts_with = "step")]
    with: Option<String>,
}

impl Swap {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let named = self.with.map(|name| registry.find_pane(&name)).transpose()?;
        if named.is_some_and(|other| registry.panes[&other].tab != registry.panes[&pane].tab) {
            return Err(Error::Failed("they are in different tabs; `move --to` joins them".into()));
        }
        registry.change_tab(pane, |tab, area| {
            if let Some(other) = named.or_else(|| self.step?.from(pane, tab, area)) {
                tab.layout.swap(pane, other);
                tab.zoomed = false;
            }
        });
        Ok(())
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Move {
    #[command(flatten)]
    target: Target,
    /// The tab to join: its number, or next, previous or last [default: a new one]
    #[arg(value_parser = which)]
    tab: Option<Which>,
    /// The pane to go beside, in any workspace
    #[arg(long, value_name = "T", conflicts_with = "tab")]
    to: Option<String>,
    /// Go below it, and not to its right
    #[arg(long)]
    down: bool,
    /// Do not follow it
    #[arg(short, long)]
    detached: bool,
}

impl Move {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let from = registry.panes[&pane].workspace;
        let workspace = &registry.workspaces[&from];
        let other = match (self.to, self.tab) {
            (Some(name), _) => Some(registry.find_pane(&name)?),
            (_, Some(tab)) => Some(workspace.tabs[tab.index(workspace)?].focus),
            _ => None,
        };
        let typists = registry.typists_of(pane);
        let axis = if self.down { Axis::Down } else { Axis::Across };
        match other {
            Some(other) => registry.move_beside(pane, other, axis)?,
            None => registry.break_out(pane)?,
        }
        let (to, index) = (registry.panes[&pane].workspace, registry.tab_index(pane));
        if !self.detached {
            registry.workspace_mut(to).select(index);
            registry.change_tab(pane, |tab, _| tab.focus = pane);
        }
        // They follow it also when their own workspace has gone with it.
        if to != from && (!self.detached || !registry.workspaces.contains_key(&from)) {
            let all = registry.clients_of(from).map(|(id, _)| id).collect::<Vec<_>>();
            let stays = registry.workspaces.contains_key(&from);
            let leader = registry.leading_client(from);
            let going = all.into_iter().filter(|id| !stays || Some(*id) == leader);
            going.for_each(|id| registry.switch_client(id, to));
        }
        registry.hold(&typists);
        Ok(())
    }
}
