use serde::{Deserialize, Serialize};

use super::Context;
use super::among::ask_if_live;
use crate::Error;
use crate::mux::Registry;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Kill {
    /// The workspace
    name: String,
}

impl Kill {
    pub(super) fn question(&self, registry: &Registry) -> Option<String> {
        let tabs = &registry.workspaces[&registry.workspace_named(&self.name)?].tabs;
        let panes = tabs.iter().flat_map(|tab| tab.layout.panes());
        ask_if_live(&format!("Close workspace {}", self.name), registry, panes)
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let workspace = context.mux.lock().find_workspace(&self.name)?;
        context.reply.warnings.extend(context.mux.log_out(Some(workspace)).await);
        context.mux.lock().close_workspace(workspace);
        Ok(())
    }
}

pub(super) async fn everything(context: &mut Context<'_>) -> Result<(), Error> {
    context.reply.warnings.extend(context.mux.log_out(None).await);
    context.mux.close();
    Ok(())
}
