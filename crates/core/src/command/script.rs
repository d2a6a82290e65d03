//! The server's half of `sessmux run -t`. The client paces the panes and prints the reports.

use serde::{Deserialize, Serialize};

use super::automate::{Receivers, wait_for_logins};
use super::options::Target;
use super::verb::Verb;
use super::{Command, Context};
use crate::{Error, Job, Refusal, ScriptJob};

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Script {
    Panes(Receivers),
    Run(Target, ScriptJob),
}

impl Command {
    /// Lists the panes that a script would run on, as a JSON array of `[id, label]`.
    pub fn script_panes(target: String, broadcast: bool) -> Self {
        Self(Verb::Script(Script::Panes(Receivers { target: Target::named(target), broadcast })))
    }

    /// Runs a script on one live pane. The output is the report of the [`Job`].
    pub fn script(target: String, script: ScriptJob) -> Self {
        Self(Verb::Script(Script::Run(Target::named(target), script)))
    }
}

impl Script {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        context.reply.output = match self {
            Self::Panes(receivers) => {
                let (_, sessions) = receivers.sessions(context, false)?;
                let rows =
                    Vec::from_iter(sessions.iter().map(|it| (it.id().to_string(), it.label())));
                serde_json::to_string(&rows).expect("rows are plain data")
            }
            Self::Run(target, script) => {
                let config = context.config().await?;
                let (session, all) =
                    Receivers { target, broadcast: false }.sessions(context, false)?;
                wait_for_logins(context, &all).await;
                let line = session.line().ok_or_else(|| {
                    Error::Failed(format!("{} {}", session.label(), Refusal::NotConnected))
                })?;
                context.automation()?.run(Job::Script(script, line), config).await?
            }
        };
        Ok(())
    }
}
