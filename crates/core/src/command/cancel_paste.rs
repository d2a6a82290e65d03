use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::phrase::names_where;
use crate::{Error, Session};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct CancelPaste {
    #[command(flatten)]
    target: Target,
    /// In every member of the broadcast in the pane's tab, even while it is off
    #[arg(long)]
    #[serde(default)]
    broadcast: bool,
}

impl CancelPaste {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let receivers =
            if self.broadcast { registry.members(pane) } else { registry.receivers(pane) };
        let pasting = names_where(&receivers, Session::is_pasting);
        let dropped = receivers.iter().map(|session| session.cancel_input()).max().unwrap_or(0);
        context.reply.output = match pasting.is_empty() {
            true => format!("dropped {dropped} bytes of unread input\n"),
            false => format!("stopped the paste on {pasting}\n"),
        };
        Ok(())
    }
}
