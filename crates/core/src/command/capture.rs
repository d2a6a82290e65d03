use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Capture {
    #[command(flatten)]
    target: Target,
    /// Start with what has scrolled off the screen
    #[arg(long)]
    history: bool,
}

impl Capture {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let session = self.target.session(context)?;
        let terminal = session.terminal();
        let history = if self.history { terminal.history_text() } else { String::new() };
        context.reply.output = history + &terminal.screen_text();
        Ok(())
    }
}
