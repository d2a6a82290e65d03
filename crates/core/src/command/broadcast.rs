use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::guard::Choice;
use crate::mux::Registry;
use crate::{Error, PaneId};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Broadcast {
    #[command(flatten)]
    target: Target,
    /// [default: the opposite of now]
    switch: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
pub(super) enum Switch {
    On,
    Off,
}

impl Broadcast {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let pane = self.target.pin(registry, focus)?;
        let tab = registry.tab_of(pane);
        let switch =
            *self.switch.get_or_insert(if tab.broadcast { Switch::Off } else { Switch::On });
        let asks = switch == Switch::On && !tab.broadcast && !tab.is_cluster;
        asks.then(|| format!("Broadcast every key to {} panes?", registry.members(pane).len()))
    }

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, _| {
            tab.broadcast = self.switch.map_or(!tab.broadcast, |switch| switch == Switch::On);
        });
        registry.align_members(pane);
        let is_off = !registry.tab_of(pane).broadcast;
        drop(registry);
        if let Some(to) = context.mux.broadcasting_of(pane).filter(|_| is_off) {
            _ = context.mux.answer_guard(&to, Choice::Cancel);
        }
        Ok(())
    }
}
