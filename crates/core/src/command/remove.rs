use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use super::options::Target;
use super::{Context, among};
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Remove {
    #[command(flatten)]
    target: Target,
    /// Panes of the target's tab: ids, names, 'web*', 'web[01-20]' or @tag
    #[arg(required = true)]
    hosts: Vec<String>,
}

impl Remove {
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
        mux.lock().remove_panes(&at_once, context.caller.workspace.is_none());
        let work = async move {
            let (out, stuck): (Vec<_>, Vec<_>) =
                logouts.join_all().await.into_iter().partition(|(result, _)| result.is_ok());
            mux.lock().remove_panes(&out.iter().map(|(_, session)| session.id()).collect(), true);
            let Some((Err(why), _)) = stuck.first() else { return Ok(String::new()) };
            let names = among::names_of(stuck.iter().map(|(_, session)| &**session));
            Err(Error::Failed(format!("{why}\nNot logged out: {names}. Remove again to hang up.")))
        };
        context.see_through(&witness, Box::pin(work)).await
    }
}
