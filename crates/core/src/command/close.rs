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

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.close_pane(pane);
        Ok(())
    }
}
