use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct ClearHistory {
    #[command(flatten)]
    target: Target,
}

impl ClearHistory {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        self.target.session(context)?.clear_history();
        Ok(())
    }
}
