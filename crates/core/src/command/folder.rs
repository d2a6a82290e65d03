//! The folder that a new split or tab starts in.

use std::time::Duration;

use sessmux_secrets::Environment;

use super::Context;
use super::options::Target;
use crate::Error;
use crate::session::{Source, start_in};

/// A folder on a file server that hangs must not keep a pane from opening.
const PATIENCE: Duration = Duration::from_secs(1);

impl Context<'_> {
    /// The caller's environment, moved to the folder of the target's pane. A command line keeps
    /// its own folder if it runs in that pane, or names a program, whose paths may be relative.
    pub(super) async fn environment_beside(
        &self,
        target: &Target,
        source: &Source,
    ) -> Result<Environment, Error> {
        let mut environment = self.caller.environment.clone();
        let session = target.session(self)?;
        let follows = match (source, self.caller.workspace) {
            (Source::Shell | Source::Command(_), Some(_)) => true,
            (Source::Shell, None) => self.enclosing_pane() != Some(session.id()),
            _ => false,
        };
        if follows {
            let folder = tokio::task::spawn_blocking(move || session.folder());
            if let Ok(Ok(Some(folder))) = tokio::time::timeout(PATIENCE, folder).await {
                start_in(folder, &mut environment);
            }
        }
        Ok(environment)
    }
}
