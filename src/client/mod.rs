//! Hands a command to the server, and lends it the terminal if it asks.

mod attach;
mod dial;
mod follow;
mod offer;
mod panes;
pub(crate) mod terminal;

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use sessmux_core::{Caller, Command};
use tokio::runtime::{Builder, Runtime};

use self::follow::Followed;
pub(crate) use self::panes::{Pane, panes};
use crate::report;
use crate::socket::{Channel, FromServer, Place, Request};

const NO_SERVER: &str = "no server is running; `sessmux` starts one";

pub(crate) fn run(mut command: Command, caller: Caller) -> Result<ExitCode> {
    command.read_input()?;
    runtime()?.block_on(request(command, caller))
}

/// Attaches to the last workspace or makes one, after offering what a killed server has left.
pub(crate) fn resume(caller: Caller) -> Result<ExitCode> {
    runtime()?.block_on(async { request(offer::resume(&caller).await?, caller).await })
}

/// The output of a command that needs no terminal, and whether the caller is in a pane of the
/// server that gave it.
pub(crate) async fn query(command: Command, caller: Caller) -> Result<(String, bool)> {
    let place = Place::find(caller.environment())?;
    let channel = dial::dial(&place, &caller, false).await?;
    let channel = channel.context(NO_SERVER)?;
    let around = caller.environment().get("SESSMUX").and_then(|it| it.split(',').next());
    let is_inside = around
        .is_some_and(|around| channel.peer_pid().is_none_or(|server| server.to_string() == around));
    Ok((output(channel, Request { command, caller }).await?, is_inside))
}

fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

async fn output(mut channel: Channel, request: Request) -> Result<String> {
    channel.send(&request).await.context("cannot send the command to the server")?;
    match channel.receive().await.context("the server has ended")? {
        FromServer::Done { output, .. } => Ok(output),
        FromServer::Failed(error) => bail!(error),
        FromServer::Attach | FromServer::Detached(_) | FromServer::Pasting(_) => {
            bail!("the server wants a terminal")
        }
    }
}

async fn request(command: Command, mut caller: Caller) -> Result<ExitCode> {
    let place = Place::find(caller.environment())?;
    if let Some(size) = terminal::size() {
        caller = caller.with_terminal(size);
    }
    let Some(mut channel) = dial::dial(&place, &caller, command.starts_server()).await? else {
        let output = command.output_without_server().context(NO_SERVER)?;
        return report::result(output).map(|()| ExitCode::SUCCESS);
    };
    let lost =
        || format!("the server has ended unexpectedly; see {}", place.beside("log").display());
    let (ends_server, is_followed) = (command.ends_server(), command.reports_progress());
    channel
        .send(&Request { command, caller })
        .await
        .context("cannot send the command to the server")?;
    let answer = match is_followed {
        false => channel.receive().await.with_context(lost)?,
        true => match follow::follow(&mut channel).await.with_context(lost)? {
            Followed::Answered(answer) => answer,
            Followed::Interrupted(status) => return Ok(status),
        },
    };
    match answer {
        FromServer::Attach => return attach::attach(channel).await?.with_context(lost),
        FromServer::Done { output, warnings, is_partial } => {
            report::warnings(&warnings);
            report::result(&output)?;
            if is_partial {
                return Ok(ExitCode::FAILURE);
            }
        }
        FromServer::Failed(error) | FromServer::Detached(Err(error)) => bail!(error),
        FromServer::Detached(Ok(_)) | FromServer::Pasting(_) => {}
    }
    if ends_server {
        channel.readable().await;
    }
    Ok(ExitCode::SUCCESS)
}
