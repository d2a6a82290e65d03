use serde::{Deserialize, Serialize};

use super::Context;
use super::automate::Receivers;
use crate::{Error, Job};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Macro {
    #[command(flatten)]
    receivers: Receivers,
    /// The value of an {ask.LABEL}, which is otherwise asked for in the pane; may be repeated
    #[arg(long = "set", value_name = "LABEL=VALUE", value_parser = assignment)]
    answers: Vec<(String, String)>,
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// The macro; without one, they are listed
    name: Option<String>,
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (label, value) = text.split_once('=').ok_or("write it as LABEL=VALUE")?;
    Ok((label.into(), value.into()))
}

impl Macro {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let Some(name) = self.name else { return list(&self.receivers, context).await };
        let config = context.config().await?;
        let (target, lines) = self.receivers.lines(context).await?;
        let sessions = Vec::from_iter(lines.iter().map(|line| line.session().clone()));
        context.mux.check_agreement(target.id(), &sessions, context.is_key())?;
        let job = Job::Macro {
            name,
            answers: self.answers.into_iter().collect(),
            is_confirmed: self.yes,
            lines,
        };
        let work = context.automation()?.run(job, config);
        context.see_through(&target, work).await
    }
}

async fn list(receivers: &Receivers, context: &mut Context<'_>) -> Result<(), Error> {
    let config = context.config().await?;
    let origin = receivers.target.session(context)?.origin();
    let macros = config.macros(origin.source.host());
    if macros.is_empty() {
        context
            .reply
            .warnings
            .push("there are no macros yet; record one, or add [macros.NAME] to the config".into());
    }
    let choices = macros.into_iter().map(|(name, it)| (name, it.summary()));
    if context.is_key() {
        context.reply.macros = choices.collect();
    } else {
        context.reply.output =
            choices.map(|(name, summary)| format!("{name}\t{summary}\n")).collect();
    }
    Ok(())
}
