//! What the commands that automate panes share.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::session::Audience;
use crate::{Automation, Error, Line, Notice, Refusal, Session, Work};

/// A key's work that ends within this time is done before the next key is.
const AT_ONCE: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub(super) struct Receivers {
    #[command(flatten)]
    pub(super) target: Target,
    /// To every member of the broadcast in the pane's tab, even while it is off
    #[arg(long)]
    pub(super) broadcast: bool,
}

impl Receivers {
    /// The pane that is meant, and the panes that get the input. A key's go where keys go.
    pub(super) fn sessions(
        &self,
        context: &Context,
        follows_keys: bool,
    ) -> Result<(Arc<Session>, Vec<Arc<Session>>), Error> {
        let registry = context.mux.lock();
        let pane = self.target.stated(context, &registry)?.ok_or_else(|| {
            Error::Usage(
                "outside a pane, this needs -t to say where to type; `sessmux panes` lists them"
                    .into(),
            )
        })?;
        let target = registry.panes[&pane].session.clone();
        let receivers = match self.broadcast {
            true => registry.members(pane),
            false if follows_keys && context.is_key() => registry.receivers(pane),
            false => vec![target.clone()],
        };
        if receivers.is_empty() {
            return Err(Error::Failed(
                "not sent: every pane of the tab is out of the broadcast".into(),
            ));
        }
        Ok((target, receivers))
    }

    /// The lines that are ready, the target's first. The others become warnings.
    pub(super) async fn lines(
        &self,
        context: &mut Context<'_>,
    ) -> Result<(Arc<Session>, Vec<Line>), Error> {
        let (target, mut sessions) = self.sessions(context, true)?;
        wait_for_logins(context, &sessions).await;
        sessions.sort_by_key(|session| session.id() != target.id());
        let (mut lines, mut missed) = (Vec::new(), Vec::new());
        for session in sessions {
            // A key's macro goes just where a key would.
            let admitted = match context.caller.workspace {
                Some(_) => session.admits(&Audience::Program),
                None if session.audience() == Audience::Program => Ok(()),
                None => Err(Refusal::OtherPrompt),
            };
            match session
                .line()
                .ok_or(Refusal::NotConnected)
                .and_then(|line| admitted.map(|()| line))
            {
                Ok(line) => lines.push(line),
                Err(why) => {
                    missed.push(format!("{} in pane {} {why}", session.label(), session.id()))
                }
            }
        }
        if lines.is_empty() {
            return Err(Error::Failed(missed.join("\n")));
        }
        context.reply.is_partial = !missed.is_empty();
        context.reply.warnings.extend(missed);
        Ok((target, lines))
    }
}

/// A key that is bound to a command must not hold up the keys after it, so it does not wait.
pub(super) async fn wait_for_logins(context: &Context<'_>, sessions: &[Arc<Session>]) {
    if !context.is_key() {
        let all_settled = async {
            for session in sessions {
                session.settled().await;
            }
        };
        _ = tokio::time::timeout(PATIENCE, all_settled).await;
    }
}

impl Context<'_> {
    pub(super) fn automation(&self) -> Result<Arc<dyn Automation>, Error> {
        self.mux.automation().ok_or_else(|| Error::Failed("this server runs no automation".into()))
    }

    /// Waits for work in a pane, unless the caller is in its way: a key holds up the keys that the
    /// work may ask for, and a command in that pane holds up the shell. Then the end is a notice.
    pub(super) async fn see_through(
        &mut self,
        session: &Arc<Session>,
        mut work: Work<Result<String, Error>>,
    ) -> Result<(), Error> {
        let is_inside = self.enclosing_pane() == Some(session.id());
        let limit = if self.is_key() || is_inside { AT_ONCE } else { Duration::MAX };
        if let Ok(output) = tokio::time::timeout(limit, &mut work).await {
            self.reply.output = output?;
            return Ok(());
        }
        let session = session.clone();
        tokio::spawn(async move {
            let text = work.await.unwrap_or_else(|error| error.to_string());
            session.notify(Notice::new(text.trim_end()));
        });
        Ok(())
    }
}
