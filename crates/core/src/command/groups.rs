use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::fold::Groups;
use crate::{Difference, Error, PaneId, State};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct ListGroups {
    #[command(flatten)]
    target: Target,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    hosts: &'a str,
    panes: Vec<String>,
    state: State,
    lines: Vec<&'a str>,
    /// Indices into `lines`.
    differing: Vec<usize>,
}

impl ListGroups {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        context.config_or_last().await;
        let (_, groups) = of_target(&self.target, context).await?;
        let rows = groups.iter().map(|group| {
            let own = || {
                group
                    .excerpt(&groups[0])
                    .iter()
                    .filter(|line| line.difference != Difference::Lacking)
            };
            Row {
                hosts: group.name(),
                panes: group.panes().iter().map(PaneId::to_string).collect(),
                state: group.state(),
                lines: own().map(|line| line.text.as_str()).collect(),
                differing: (0..)
                    .zip(own())
                    .filter(|(_, line)| line.difference == Difference::Own)
                    .map(|(index, _)| index)
                    .collect(),
            }
        });
        let text = |row: Row| {
            let state =
                if row.state == State::Live { String::new() } else { format!(", {}", row.state) };
            let lines: String = row.lines.iter().flat_map(|line| [line, "\n"]).collect();
            format!("── {} ({}){state} ──\n{lines}", row.hosts, row.panes.len())
        };
        context.reply.output = match self.json {
            true => {
                serde_json::to_string(&Vec::from_iter(rows)).expect("rows are plain data") + "\n"
            }
            false => rows.map(text).collect(),
        };
        Ok(())
    }
}

/// The pane that is meant, and the groups of its tab.
pub(super) async fn of_target(
    target: &Target,
    context: &Context<'_>,
) -> Result<(PaneId, Groups), Error> {
    let (pane, workspace, tab) = {
        let registry = context.mux.lock();
        let pane = target.pane(context, &registry)?;
        (pane, registry.panes[&pane].workspace, registry.panes[&pane].tab)
    };
    let groups = context.mux.groups(workspace, tab).await;
    Ok((pane, groups.ok_or_else(|| Error::Failed("the tab has closed".into()))?))
}
