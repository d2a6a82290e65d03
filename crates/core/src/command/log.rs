use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::Context;
use super::options::Target;
use crate::{Error, Logging, Session, unblock};

/// How long the command waits to hear from the disk.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Log {
    #[command(flatten)]
    target: Target,
    /// For every pane of its tab
    #[arg(long)]
    tab: bool,
    /// [default: cast for a name that ends in .cast, or else the host's own, or text]
    #[arg(long, value_parser = ["text", "raw", "cast"])]
    format: Option<String>,
    /// Start each line of text with its time
    #[arg(long)]
    timestamps: bool,
    /// on, off, or the template of a file to log to [default: the opposite of now]
    #[arg(value_name = "on|off|FILE", value_parser = switch_or_file)]
    what: Option<String>,
}

/// A word such as `stop` must not move a running log to a file of that name.
fn switch_or_file(text: &str) -> Result<String, String> {
    match ["on", "off"].contains(&text) || text.contains(['/', '.', '{']) {
        true => Ok(text.into()),
        false => Err(format!("write on or off, or a file as in ./{text} or {text}.log")),
    }
}

impl Log {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (sessions, is_logged) = {
            let registry = context.mux.lock();
            let pane = self.target.pane(context, &registry)?;
            let panes = if self.tab { registry.tab_of(pane).layout.panes() } else { vec![pane] };
            let sessions = panes.iter().map(|pane| registry.panes[pane].session.clone());
            (Vec::from_iter(sessions), registry.panes[&pane].session.logging().is_some())
        };
        let has_options = self.format.is_some() || self.timestamps;
        let is_wanted = self.what.as_ref().map_or(!is_logged || has_options, |what| what != "off");
        let result = match is_wanted {
            true => self.start(&sessions, context).await,
            false => Ok(stop(&sessions).await),
        };
        sessions.iter().for_each(|session| session.announce());
        let (logs, verb) = (result?, if is_wanted { "Logging to" } else { "Stopped logging to" });
        context.reply.warnings.extend(logs.iter().filter_map(Logging::warning));
        context.reply.output = match &logs[..] {
            [] => "Nothing was being logged\n".into(),
            [log] => format!("{verb} {}\n", log.path.display()),
            logs => format!("{verb} {} files\n", logs.len()),
        };
        Ok(())
    }

    /// Starts all the logs or none. One that runs is replaced only if another was asked for.
    async fn start(
        self,
        sessions: &[Arc<Session>],
        context: &mut Context<'_>,
    ) -> Result<Vec<Logging>, Error> {
        let file = self.what.filter(|what| what != "on");
        let replaces = file.is_some() || self.format.is_some() || self.timestamps;
        let format = self.format.map(|name| name.parse()).transpose()?;
        let wanting = sessions.iter().filter(|session| replaces || session.logging().is_none());
        let (wanting, config) = (Vec::from_iter(wanting.cloned()), context.config_or_last().await);
        let plan = move |session: Arc<Session>| {
            let host = session.origin().source.host().cloned();
            let mut plan = config.log(host.as_ref(), session.label(), file.as_deref(), format)?;
            plan.timestamps |= self.timestamps;
            Ok((session, plan))
        };
        let plans =
            unblock(|| wanting.into_iter().map(plan).collect::<Result<Vec<_>, _>>()).await?;
        let start = |(session, plan): (Arc<Session>, _)| (session.new_log(plan), session);
        let (mut logs, due) =
            (Vec::from_iter(plans.into_iter().map(start)), Instant::now() + PATIENCE);
        for (log, _) in &logs {
            _ = timeout_at(due, log.sink().tried()).await;
            if let Some(warning) = log.sink().status().warning() {
                return Err(Error::Failed(warning + "; mend that, or name another file"));
            }
        }
        // Only now, as the line may have changed while the disk was tried.
        logs.iter_mut().for_each(|(log, session)| log.remark(session.cursor_line().as_bytes()));
        // Under the lock, so that a pane that has closed meanwhile gets no log that nothing ends.
        let registry = context.mux.lock();
        for (log, session) in logs.into_iter().filter(|it| registry.panes.contains_key(&it.1.id()))
        {
            session.set_log(Some(log));
        }
        Ok(sessions.iter().filter_map(|session| session.logging()).collect())
    }
}

async fn stop(sessions: &[Arc<Session>]) -> Vec<Logging> {
    let sinks = Vec::from_iter(sessions.iter().filter_map(|session| session.set_log(None)));
    let due = Instant::now() + PATIENCE;
    for sink in &sinks {
        _ = timeout_at(due, sink.finished()).await;
    }
    sinks.iter().map(|sink| sink.status()).collect()
}
