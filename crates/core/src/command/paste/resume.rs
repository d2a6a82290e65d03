use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{lines_before, start};
use crate::command::Context;
use crate::command::automate::Receivers;
use crate::mux::Registry;
use crate::phrase::names_of;
use crate::session::{Order, Pace, Pasting};
use crate::{Error, Line, PaneId};

/// How long a paste that was just stopped may take to say where.
const WINDING_UP: Duration = Duration::from_millis(500);

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(in crate::command) struct ResumePaste {
    #[command(flatten)]
    receivers: Receivers,
    /// Go on with this line [default: the first that was not sent]
    #[arg(long, value_name = "LINE", value_parser = clap::value_parser!(u32).range(1..))]
    from: Option<u32>,
    #[command(flatten)]
    pace: Pace,
}

impl ResumePaste {
    /// What is left of a paste may be hours old, so a key says what it would send.
    pub(in crate::command) fn question(
        &mut self,
        registry: &Registry,
        focus: PaneId,
    ) -> Option<String> {
        let pane = self.receivers.target.pin(registry, focus)?;
        let sessions = match self.receivers.broadcast {
            true => registry.members(pane),
            false => registry.receivers(pane),
        };
        let due = Vec::from_iter(sessions.iter().filter_map(|session| {
            let pasting = session.last_paste().filter(|it| it.outcome().is_some())?;
            let skipped = self.skipped(&pasting, &session.line()?).ok()?;
            Some((&**session, (skipped + 1, pasting.order.lines)))
        }));
        let (_, place @ (first, last)) = *due.first()?;
        let names = names_of(due.iter().map(|(session, _)| *session));
        Some(match due.iter().all(|(_, own)| *own == place) {
            true => format!("Paste lines {first} to {last} into {names}?"),
            false => format!("Paste on into {names}, each from where it stopped?"),
        })
    }

    pub(in crate::command) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let config = context.config().await?;
        let (target, lines) = self.receivers.lines(context).await?;
        let (mut turns, mut faults) = (Vec::new(), Vec::new());
        let due = tokio::time::Instant::now() + WINDING_UP;
        for line in lines {
            let Some(pasting) = line.session().last_paste() else { continue };
            _ = tokio::time::timeout_at(due, pasting.ended()).await;
            match self.skipped(&pasting, &line) {
                Ok(skipped) => turns.push((line, self.order(&pasting), skipped)),
                Err(why) => faults.push(format!("{}: {why}", line.session().label())),
            }
        }
        if turns.is_empty() {
            faults.extend(faults.is_empty().then(|| "no paste has stopped here".into()));
            return Err(Error::Failed(faults.join("\n")));
        }
        context.reply.is_partial |= !faults.is_empty();
        context.reply.warnings.extend(faults);
        start(context, &target, turns, &config)
    }

    fn order(&self, pasting: &Pasting) -> Order {
        let mut order = pasting.order.clone();
        (order.pace, order.is_blind) = (self.pace.over(&order.pace), true);
        order
    }

    fn skipped(&self, pasting: &Pasting, line: &Line) -> Result<usize, String> {
        let (sent, lines) = (pasting.sent(), pasting.order.lines);
        match self.from {
            _ if pasting.outcome().is_none() => Err("its paste is still running".into()),
            Some(from) => lines_before(from, &pasting.order).map_err(|error| error.to_string()),
            // The host may have lost lines, and the mode that they had put it in.
            None if !pasting.is_on(line) => Err(format!(
                "its paste got to line {sent} of {lines} on an earlier connection; say where to \
                 go on with `resume-paste --from LINE`"
            )),
            None if sent == lines => {
                Err("every line was sent; `resume-paste --from LINE` repeats some".into())
            }
            None => Ok(sent),
        }
    }
}
