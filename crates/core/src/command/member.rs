use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::options::Target;
use super::{Context, among};
use crate::Error;
use crate::phrase::names_of;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Member {
    #[command(flatten)]
    target: Target,
    /// [default: the opposite of now]
    side: Option<Side>,
    /// Panes of the target's tab: ids, names, 'web*', 'web[01-20]' or @tag [default: the target]
    hosts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
enum Side {
    /// Put them in
    In,
    /// Take them out
    Out,
    /// Put them in, and take all others out
    Only,
}

impl Member {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let picked = match self.hosts.is_empty() {
            true => BTreeSet::from([pane]),
            false => among::pick(&registry, pane, &self.hosts)?,
        };
        let opposite = if registry.panes[&pane].member { Side::Out } else { Side::In };
        let (side, tab) = (self.side.unwrap_or(opposite), registry.tab_of(pane));
        let (all, focus, is_on) = (tab.layout.panes(), tab.focus, tab.broadcast);
        let was_in = registry.panes[&focus].member;
        let is_viewer = |id| registry.panes[id].session.is_host_that(|host| host.is_desktop());
        if side != Side::Out && picked.iter().all(is_viewer) {
            let why = "an RDP or VNC viewer takes no broadcast; type into its window";
            return Err(Error::Failed(why.into()));
        }
        for id in all.iter().filter(|id| side == Side::Only || picked.contains(id)) {
            let pane = registry.panes.get_mut(id).expect("it is in the tab");
            pane.set_member(side != Side::Out && picked.contains(id));
        }
        // A pane that is out keeps the keys for itself. That is why it is taken out by itself, but
        // not why hosts are.
        let follows = is_on && (side == Side::Only || was_in && !self.hosts.is_empty());
        let heir = [focus].into_iter().chain(all).find(|id| follows && registry.panes[id].member);
        registry.change_tab(pane, |tab, _| {
            tab.zoomed &= heir.is_none_or(|heir| heir == focus);
            tab.focus = heir.unwrap_or(focus);
            // What the user has said outlasts `widen`.
            match (side, &mut tab.wide) {
                (Side::In, Some(wide)) => wide.extend(&picked),
                (Side::Out, Some(wide)) => wide.retain(|id| !picked.contains(id)),
                (_, wide) => *wide = None,
            }
        });
        registry.align_members(pane);
        if !is_on {
            let names = names_of(picked.iter().map(|id| &*registry.panes[id].session));
            let side = if side == Side::Out { "left out" } else { "in" };
            let warning = format!("the broadcast is off; {names} will be {side} when it is on");
            context.reply.warnings.push(warning);
        }
        Ok(())
    }
}
