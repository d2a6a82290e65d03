use serde::{Deserialize, Serialize};

use super::Context;
use super::new::New;
use crate::Error;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct Attach {
    /// The workspace [default: the one used last]
    name: Option<String>,
    /// Watch only: keys reach no pane
    #[arg(short, long)]
    read_only: bool,
    /// Show it in a new terminal window
    #[arg(short, long)]
    window: bool,
}

impl Attach {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        if self.window {
            context.aim_at_window().await?;
        }
        let workspace = {
            let registry = context.mux.lock();
            let workspace = match &self.name {
                Some(name) => registry.find_workspace(name)?,
                None => context
                    .own_workspace(&registry)
                    .map_or_else(|| registry.last_workspace(), Ok)?,
            };
            if context.own_workspace(&registry) == Some(workspace) {
                return Err(Error::Failed(format!(
                    "this is already inside workspace {}; name another to switch to it, or run `sessmux new`",
                    registry.workspaces[&workspace].name
                )));
            }
            workspace
        };
        context.need_terminal("over ssh, use `ssh -t`")?;
        context.config_or_last().await;
        context.show(workspace, self.read_only)
    }
}

pub(super) async fn resume(context: &mut Context<'_>) -> Result<(), Error> {
    context.need_terminal("`sessmux new -d` makes a workspace without one")?;
    if context.mux.is_empty() {
        New::default().run(context).await
    } else {
        Attach::default().run(context).await
    }
}
