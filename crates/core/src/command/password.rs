use serde::{Deserialize, Serialize};

use super::Context;
use super::automate::Receivers;
use crate::{Error, Job};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct SendPassword {
    #[command(flatten)]
    receivers: Receivers,
    /// Send it even where no password prompt shows
    #[arg(long)]
    force: bool,
}

impl SendPassword {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let config = context.config_or_last().await;
        let (target, lines) = self.receivers.lines(context).await?;
        let work = context.automation()?.run(Job::Password { force: self.force, lines }, config);
        context.see_through(&target, work).await
    }
}

pub(super) fn lock(context: &mut Context) -> Result<(), Error> {
    context.mux.0.connector.lock_vaults();
    if context.is_key() {
        context.reply.output = "The vaults are locked".into();
    }
    Ok(())
}
