//! The break, and the settings of a serial port.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sessmux_inventory::SerialOptions;
use sessmux_transport::Console;

use super::Context;
use super::automate::Receivers;
use crate::{Error, Refusal, Session, State};

/// How long a port that is being opened is waited for.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long input that was sent before gets to go out first.
const DRAIN: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Break {
    #[command(flatten)]
    receivers: Receivers,
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Serial {
    #[command(flatten)]
    receivers: Receivers,
    /// baud, data_bits, parity, stop_bits, flow_control, dtr or rts, as in the config
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

impl Break {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let is_key = context.is_key();
        on_consoles(
            &self.receivers,
            context,
            "telnet or a serial port",
            move |console| async move {
                console.send_break().await.map(|()| is_key.then(|| "Sent a break".into()))
            },
        )
        .await
    }
}

impl Serial {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let mut change = SerialOptions::default();
        for setting in &self.settings {
            let (key, value) = setting.split_once('=').ok_or_else(|| {
                Error::Usage(format!("{setting:?} is no setting; write it as in baud=115200"))
            })?;
            change.set(key, value)?;
        }
        on_consoles(&self.receivers, context, "a serial port", move |console| async move {
            console.configure(change).await.map(|now| Some(now.to_string()))
        })
        .await
    }
}

/// A break can halt a machine, so a broadcast that is on does not spread it.
async fn on_consoles<F>(
    receivers: &Receivers,
    context: &mut Context<'_>,
    needed: &'static str,
    work: impl Fn(Console) -> F + Clone + Send + 'static,
) -> Result<(), Error>
where
    F: Future<Output = Result<Option<String>, sessmux_transport::Error>> + Send,
{
    let (_, sessions) = receivers.sessions(context, false)?;
    let patience = if context.is_key() { Duration::ZERO } else { PATIENCE };
    let tasks = Vec::from_iter(sessions.iter().cloned().map(|session| {
        let work = work.clone();
        tokio::spawn(async move {
            let console = ready(&session, patience, needed).await?;
            work(console).await.map_err(|error| format!("{}: {error}", session.label()))
        })
    }));
    let mut failures = Vec::new();
    for (session, task) in sessions.iter().zip(tasks) {
        match task.await.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(Some(text)) if sessions.len() == 1 => context.reply.output = text + "\n",
            Ok(Some(text)) => context.reply.output += &format!("{}: {text}\n", session.label()),
            Ok(None) => {}
            Err(why) => failures.push(why),
        }
    }
    if failures.len() == sessions.len() {
        return Err(Error::Failed(failures.join("\n")));
    }
    context.reply.is_partial = !failures.is_empty();
    context.reply.warnings.extend(failures);
    Ok(())
}

async fn ready(
    session: &Arc<Session>,
    patience: Duration,
    needed: &str,
) -> Result<Console, String> {
    if session.state() == State::Connecting {
        _ = tokio::time::timeout(patience, session.settled()).await;
    }
    let label = session.label();
    let line = session.line().ok_or_else(|| format!("{label} {}", Refusal::NotConnected))?;
    let drained = async {
        while line.unsent() > 0 {
            tokio::time::sleep(POLL).await;
        }
    };
    _ = tokio::time::timeout(DRAIN, drained).await;
    session.console().ok_or_else(|| format!("{label}: this needs {needed}"))
}
