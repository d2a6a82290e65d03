use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Program, Target};
use crate::Error;
use crate::layout::Axis;
use crate::mux::Opener;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(group = clap::ArgGroup::new("side").required(true))]
pub(super) struct Split {
    #[command(flatten)]
    target: Target,
    /// Put the new pane on the right
    #[arg(long, group = "side")]
    right: bool,
    /// Put the new pane below
    #[arg(long, group = "side")]
    down: bool,
    /// Keep the focus where it is
    #[arg(short, long)]
    detached: bool,
    /// A host to connect to
    #[arg(conflicts_with = "command")]
    host: Option<String>,
    #[command(flatten)]
    program: Program,
}

impl Split {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (config, source) = self.program.or_host(self.host.as_ref(), context).await?;
        let axis = if self.right { Axis::Across } else { Axis::Down };
        let environment = &context.environment_beside(&self.target, &source).await?;
        let session = {
            let mut registry = context.mux.lock();
            let pane = self.target.pane(context, &registry)?;
            let opener = Opener { environment, ..context.opener(config) };
            let new = opener.split(&mut registry, pane, axis, source, !self.detached)?;
            registry.panes[&new].session.clone()
        };
        self.program.started(context, session).await
    }
}
