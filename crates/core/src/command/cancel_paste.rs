use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct CancelPaste {
    #[command(flatten)]
    target: Target,
}

impl CancelPaste {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let registry = context.mux.lock();
        let receivers = registry.receivers(self.target.pane(context, &registry)?);
        let dropped = receivers.iter().map(|session| session.cancel_input()).max().unwrap_or(0);
        context.reply.output = format!("dropped {dropped} bytes of unread input\n");
        Ok(())
    }
}
