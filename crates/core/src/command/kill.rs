use serde::{Deserialize, Serialize};

use super::Context;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Kill {
    /// The workspace
    name: String,
}

impl Kill {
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
