//! Pasting a file, and going on with a paste that has stopped.

mod file;
mod report;
mod resume;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::Config;

pub use report::{PasteProgress, Pastes};
pub(super) use resume::ResumePaste;

use super::automate::Receivers;
use super::verb::Verb;
use super::{Command, Context};
use crate::phrase::names_where;
use crate::session::{Order, Pace};
use crate::{Error, Line, Session, unblock};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Paste {
    #[command(flatten)]
    receivers: Receivers,
    /// Start at this line
    #[arg(long, value_name = "LINE", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    from: u32,
    /// A text file, or - for standard input
    #[serde(skip)]
    file: PathBuf,
    /// What the client has read from it.
    #[arg(skip)]
    text: Option<String>,
    #[command(flatten)]
    pace: Pace,
}

impl Command {
    /// Whether it may give [`Pastes`] to follow.
    pub fn reports_progress(&self) -> bool {
        matches!(self.0, Verb::Paste(_) | Verb::ResumePaste(_))
    }

    /// Reads what only the client can, such as its standard input. This blocks.
    pub fn read_input(&mut self) -> Result<(), Error> {
        if let Verb::Paste(paste) = &mut self.0 {
            paste.text = Some(file::read_for_client(&paste.file)?);
        }
        Ok(())
    }
}

impl Paste {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let Self { receivers, from, file, text, pace } = self;
        let environment = context.caller.environment.clone();
        let mut order = unblock(move || {
            let text = text.map_or_else(|| file::read_for_key(&file, &environment), Ok)?;
            Ok(Order::commands(text.into()))
        })
        .await?;
        (order.pace, order.is_blind) = (pace, true);
        let skipped = lines_before(from, &order)?;
        let config = context.config().await?;
        let (target, lines) = receivers.lines(context).await?;
        let turns = lines.into_iter().map(|line| (line, order.clone(), skipped));
        start(context, &target, turns.collect(), &config)
    }
}

fn lines_before(from: u32, order: &Order) -> Result<usize, Error> {
    match from as usize {
        from if from <= order.lines => Ok(from - 1),
        _ => Err(Error::Usage(format!(
            "nothing was sent: --from {from} is past the last line, which is {}",
            order.lines
        ))),
    }
}

/// Starts in every pane, or in none.
fn start(
    context: &mut Context,
    target: &Session,
    turns: Vec<(Line, Order, usize)>,
    config: &Arc<Config>,
) -> Result<(), Error> {
    let refusal = |why| Error::Failed(format!("nothing was sent: {why}"));
    let sessions = Vec::from_iter(turns.iter().map(|(line, ..)| line.session().clone()));
    let is_key = context.is_key();
    context.mux.check_agreement(target.id(), &sessions, is_key)?;
    let drivers: Vec<_> = turns
        .iter()
        .map(|(line, ..)| line.drive_paste())
        .collect::<Result<_, _>>()
        .map_err(refusal)?;
    let begun = names_where(&sessions, Session::is_half_typed);
    if !begun.is_empty() {
        return Err(refusal(format!("a line is half typed on {begun}; Ctrl-C there clears it")));
    }
    let pastes = turns.into_iter().zip(drivers).map(|((line, order, skipped), driver)| {
        (line.session().clone(), line.paste(driver, order, skipped, config))
    });
    let pastes = Pastes(pastes.collect());
    // A command in one of the panes would keep its shell from reading the lines.
    let own = context.enclosing_pane();
    if !is_key && sessions.iter().all(|session| Some(session.id()) != own) {
        context.reply.pastes = Some(pastes);
    }
    Ok(())
}
