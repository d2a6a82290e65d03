use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::mux::Registry;
use crate::{Error, PaneId, State};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Close {
    #[command(flatten)]
    target: Target,
    /// When bound to a key, do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Close {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let session = &registry.panes[&self.target.pin(registry, focus)?].session;
        (!self.yes && session.state() != State::Ended)
            .then(|| format!("Close {}?", session.label()))
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let session = self.target.session(context)?;
        let (mux, pane) = (context.mux.clone(), session.id());
        let close = move |how: fn(&mut Registry, PaneId)| {
            let mut registry = mux.lock();
            if registry.panes.contains_key(&pane) {
                how(&mut registry, pane);
            }
        };
        let Some(logout) = context.mux.logout(&session) else {
            close(Registry::close_pane);
            return Ok(());
        };
        let work = async move {
            logout
                .await
                .map_err(|why| Error::Failed(format!("{why}\nClose the pane again to hang up.")))?;
            // Time has passed, so the user may be typing by now.
            close(Registry::retire_pane);
            Ok(String::new())
        };
        context.see_through(&session, Box::pin(work)).await
    }
}
