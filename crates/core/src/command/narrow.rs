use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::options::Target;
use super::{Context, groups};
use crate::mux::Registry;
use crate::{Error, PaneId};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Narrow {
    #[command(flatten)]
    target: Target,
}

impl Narrow {
    pub(super) async fn onto_group(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (pane, groups) = groups::of_target(&self.target, context).await?;
        let mut registry = context.mux.lock();
        let group = groups
            .iter()
            .find(|group| group.panes().contains(&pane))
            .filter(|_| registry.panes.contains_key(&pane));
        let group = group
            .ok_or_else(|| Error::Failed(format!("pane {pane} is in no group yet; try again")))?;
        // Narrowing never takes in a pane that the user had left out.
        let wide = registry.tab_of(pane).wide.clone().unwrap_or_else(|| members(&registry, pane));
        let narrow: BTreeSet<_> = group
            .panes()
            .iter()
            .copied()
            .filter(|it| wide.contains(it) && registry.panes.contains_key(it))
            .collect();
        let first = *narrow.first().ok_or_else(|| {
            Error::Failed(format!("all of {} is out of the broadcast", group.name()))
        })?;
        registry.change_tab(pane, |tab, _| {
            tab.wide = Some(wide);
            tab.focus = if narrow.contains(&pane) { pane } else { first };
        });
        set_members(&mut registry, pane, &narrow);
        Ok(())
    }

    pub(super) fn back(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let wide = registry.change_tab(pane, |tab, _| tab.wide.take());
        set_members(
            &mut registry,
            pane,
            &wide.ok_or_else(|| Error::Failed("the broadcast is not narrowed".into()))?,
        );
        Ok(())
    }
}

fn members(registry: &Registry, pane: PaneId) -> BTreeSet<PaneId> {
    registry.members(pane).iter().map(|session| session.id()).collect()
}

fn set_members(registry: &mut Registry, pane: PaneId, members: &BTreeSet<PaneId>) {
    for id in registry.tab_of(pane).layout.panes() {
        registry.panes.get_mut(&id).expect("it is in the tab").set_member(members.contains(&id));
    }
    registry.align_members(pane);
}
