use serde::{Deserialize, Serialize};

use super::Context;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Kill {
    /// The workspace
    name: String,
}

impl Kill {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut registry = context.mux.lock();
        let workspace = registry.find_workspace(&self.name)?;
        registry.close_workspace(workspace);
        Ok(())
    }
}

pub(super) fn everything(context: &Context) -> Result<(), Error> {
    context.mux.close();
    Ok(())
}
