use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use super::options::Target;
use super::{Context, among};
use crate::mux::Registry;
use crate::phrase::names_of;
use crate::{Error, PaneId};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Remove {
    #[command(flatten)]
    target: Target,
    /// Panes of the target's tab: ids, names, 'web*', 'web[01-20]' or @tag
    #[arg(required = true)]
    hosts: Vec<String>,
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct CloseTab {
    #[command(flatten)]
    target: Target,
    /// When bound to a key, do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl CloseTab {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let pane = self.target.pin(registry, focus)?;
        let what = format!("Close tab {}", registry.tab_index(pane));
        among::ask_if_live(&what, registry, registry.tab_of(pane).layout.panes())
            .filter(|_| !self.yes)
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let hosts = {
            let registry = context.mux.lock();
            let panes = registry.tab_of(self.target.pane(context, &registry)?).layout.panes();
            panes.iter().map(PaneId::to_string).collect()
        };
        Remove { target: self.target, hosts }.run(context).await
    }
}

impl Remove {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let picked = among::pick(registry, self.target.pin(registry, focus)?, &self.hosts).ok()?;
        among::ask_if_live("Remove panes", registry, picked)
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (witness, sessions) = {
            let registry = context.mux.lock();
            let pane = self.target.pane(context, &registry)?;
            let picked = among::pick(&registry, pane, &self.hosts)?;
            let session = |id| registry.panes[&id].session.clone();
            // A failure is told through a pane that stays.
            let mut staying = [pane].into_iter().chain(registry.tab_of(pane).layout.panes());
            let witness = staying.find(|id| !picked.contains(id)).unwrap_or(pane);
            (session(witness), Vec::from_iter(picked.into_iter().map(session)))
        };
        let (mut at_once, mut logouts) = (BTreeSet::new(), JoinSet::new());
        for session in sessions {
            match context.mux.logout(&session) {
                Some(logout) => _ = logouts.spawn(async move { (logout.await, session) }),
                None => _ = at_once.insert(session.id()),
            }
        }
        let mux = context.mux.clone();
        mux.lock().remove_panes(&at_once, !context.is_key());
        let work = async move {
            let (out, stuck): (Vec<_>, Vec<_>) =
                logouts.join_all().await.into_iter().partition(|(result, _)| result.is_ok());
            mux.lock().remove_panes(&out.iter().map(|(_, session)| session.id()).collect(), true);
            let Some((Err(why), _)) = stuck.first() else { return Ok(String::new()) };
            let names = names_of(stuck.iter().map(|(_, session)| &**session));
            Err(Error::Failed(format!("{why}\nNot logged out: {names}. Remove again to hang up.")))
        };
        context.see_through(&witness, Box::pin(work)).await
    }
}
