//! Running a script on live panes, with one request to the server for each.

use std::collections::HashMap;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use sessmux_automation::Report;
use sessmux_core::{Caller, Command, Error, ScriptJob};
use sessmux_inventory::Host;
use sessmux_transport::Stream;

use super::{Run, outcome};
use crate::fleet::{self, HostOutput, Outcome, Status, Turn};
use crate::{client, headless};

/// The server keeps the time, as it knows where the script was. It gets this long to say so.
const GRACE: Duration = Duration::from_secs(5);

pub(super) fn run(
    command: &Run,
    target: &str,
    caller: Caller,
) -> Result<(Vec<Outcome>, Option<ExitCode>)> {
    let mut job = ScriptJob::default();
    (job.path, job.arguments) = (command.script.clone(), command.arguments.clone());
    (job.timeout, job.debug) = (command.options.timeout, command.debug);
    headless::run(async {
        let panes = list(target, command.broadcast, &caller).await?;
        let hosts = panes.iter().map(|(name, _)| Host::new(name)).collect();
        let ids: HashMap<_, _> = panes.into_iter().collect();
        let form = command.form(!command.broadcast);
        fleet::run(hosts, &command.options, form, move |Turn { host, mut output, limit }| {
            let request = Command::script(ids[&host.name].clone(), job.clone());
            let caller = caller.clone();
            async move {
                let work = ask(request, caller, &mut output);
                let (Ok(outcome) | Err(outcome)) = limit.extended(GRACE).within(work).await;
                (output, outcome)
            }
        })
        .await
    })
}

/// The name and the id of each pane. Panes with the same label have their ids in their names.
async fn list(target: &str, broadcast: bool, caller: &Caller) -> Result<Vec<(String, String)>> {
    let request = Command::script_panes(target.into(), broadcast);
    let (rows, is_inside) = client::query(request, caller.clone()).await?;
    let rows: Vec<(String, String)> =
        serde_json::from_str(&rows).context("cannot read the server's list of panes")?;
    let own = caller.environment().get("SESSMUX_PANE").filter(|_| is_inside);
    if let Some((id, _)) = rows.iter().find(|(id, _)| Some(id.as_str()) == own) {
        return Err(Error::Usage(format!(
            "this command runs in pane {id}, whose shell could not answer the script; run it from \
             another pane, or make the script a macro"
        ))
        .into());
    }
    let is_unique = |label| rows.iter().filter(|(_, other)| other == label).count() == 1;
    let name =
        |id, label| if is_unique(label) { String::clone(label) } else { format!("{label}{id}") };
    Ok(rows.iter().map(|(id, label)| (name(id, label), id.clone())).collect())
}

async fn ask(
    request: Command,
    caller: Caller,
    output: &mut HostOutput,
) -> Result<Outcome, Outcome> {
    let report = async {
        let (report, _) = client::query(request, caller).await?;
        serde_json::from_str::<Report>(&report).context("cannot read the server's report")
    };
    let report =
        report.await.map_err(|error| Outcome::error(Status::Failed, format!("{error:#}")))?;
    output.write(Stream::Stderr, report.stderr.into()).await?;
    output.write(Stream::Stdout, report.stdout.into()).await?;
    Ok(outcome(report.verdict))
}
