use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Destination, Program};
use crate::Error;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct New {
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    program: Program,
}

impl New {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        self.destination.aim(context).await?;
        self.destination.check(context)?;
        let config = context.local_config().await?;
        let (workspace, session) = {
            let mut registry = context.mux.lock();
            registry.check_room(&[self.program.source()])?;
            let workspace = self.destination.make(context, &mut registry)?;
            let pane =
                context.opener(config).tab(&mut registry, workspace, vec![self.program.source()]);
            (workspace, registry.panes[&pane].session.clone())
        };
        self.program.started(context, session).await?;
        self.destination.finish(context, workspace)
    }
}
