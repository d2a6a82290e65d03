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

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Member {
    #[command(flatten)]
    target: Target,
    /// [default: the opposite of now]
    side: Option<Side>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
enum Side {
    In,
    Out,
}

impl Member {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let id = self.target.pane(context, &registry)?;
        let is_on = registry.tab_of(id).broadcast;
        let pane = registry.panes.get_mut(&id).expect("it was just found");
        pane.member = self.side.map_or(!pane.member, |side| side == Side::In);
        if !is_on {
            let (label, side) = (pane.session.label(), if pane.member { "in" } else { "left out" });
            context
                .reply
                .warnings
                .push(format!("the broadcast is off; {label} will be {side} when it is on"));
        }
        let workspace = pane.workspace;
        registry.align_members(id);
        registry.redraw(workspace);
        Ok(())
    }
}
