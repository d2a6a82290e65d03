//! Offering to restore what a killed server has left, when `sessmux` runs with no command.

use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, bail};
use rustix::termios::{QueueSelector, tcflush};
use sessmux_core::{Caller, Command, Offer};

use super::{dial, terminal};
use crate::report;
use crate::socket::{Place, Request};

/// The command that `sessmux` alone stands for.
pub(super) async fn resume(caller: &Caller) -> Result<Command> {
    let place = Place::find(caller.environment())?;
    let is_running = place.is_locked();
    let is_inside = is_running && caller.environment().get("SESSMUX").is_some();
    if is_inside || terminal::size().is_none() || !Offer::may_wait(&place.0, is_running) {
        return Ok(Command::resume());
    }
    let offer = output(&place, Offer::request(), caller).await?;
    let offer: Offer = serde_json::from_str(&offer).context("cannot read the server's offer")?;
    let discards = if !offer.summary.is_empty() {
        tell(&format!("sessmux was stopped while these were open:\n\n{}", offer.summary));
        offer.warnings.iter().for_each(|warning| tell(&format!("Note: {warning}.")));
        match ask("Restore them? [Y]es, [n]o and forget them, [l]ater:", &["yes", "no", "later"])? {
            "yes" => return accept(offer),
            answer => answer == "no",
        }
    } else if !offer.warnings.is_empty() {
        tell("sessmux was stopped with workspaces open, but cannot restore them:\n");
        offer.warnings.iter().for_each(|warning| tell(&format!("  {warning}")));
        ask("\nForget them? [y]es, [N]o:", &["no", "yes"])? == "yes"
    } else {
        false
    };
    if discards {
        output(&place, offer.discard(), caller).await?;
    }
    Ok(Command::resume())
}

fn accept(offer: Offer) -> Result<Command> {
    if offer.commands.is_empty() {
        return Ok(offer.accept(false));
    }
    tell(&format!("\nThey were running:\n\n{}", offer.commands));
    let answer = ask("Run these again? [y]es, [N]o, open shells in their place:", &["no", "yes"])?;
    Ok(offer.accept(answer == "yes"))
}

async fn output(place: &Place, command: Command, caller: &Caller) -> Result<String> {
    let channel = dial::dial(place, caller, true).await?.context("the server did not start")?;
    super::output(channel, Request { command, caller: caller.clone() }).await
}

/// On the terminal that the answer comes from, wherever the output goes.
fn show(text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "?");
    match terminal::open() {
        Ok(terminal) => _ = std::fs::File::from(terminal).write_all(text.as_bytes()),
        Err(_) => report::note(&text),
    }
}

fn tell(text: &str) {
    show(&format!("{text}\n"));
}

/// Enter alone gives the first answer.
fn ask(question: &str, answers: &[&'static str]) -> Result<&'static str> {
    loop {
        // What was typed ahead was meant for a shell.
        _ = tcflush(io::stdin(), QueueSelector::IFlush);
        show(&format!("{question} "));
        let mut line = String::new();
        if io::stdin().lock().read_line(&mut line).context("cannot read the answer")? == 0 {
            tell("");
            bail!("nothing was restored or forgotten; run `sessmux` again to be asked");
        }
        let typed = line.trim().to_lowercase();
        if let Some(answer) = answers.iter().find(|answer| answer.starts_with(&typed)) {
            return Ok(answer);
        }
    }
}
