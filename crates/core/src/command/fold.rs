use serde::{Deserialize, Serialize};

use super::Context;
use super::broadcast::Switch;
use super::options::Target;
use crate::fold::Groups;
use crate::{Difference, Error, PaneId, State};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Fold {
    #[command(flatten)]
    target: Target,
    /// Also ignore what this pattern matches, in this tab; may be repeated, and '' forgets them
    #[arg(long = "mask", value_name = "PATTERN")]
    masks: Vec<String>,
    /// [default: the opposite of now, or on with --mask]
    switch: Option<Switch>,
}

impl Fold {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        for mask in &self.masks {
            regex::Regex::new(mask)
                .map_err(|error| Error::Usage(format!("the mask is not valid: {error}")))?;
        }
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, area| {
            let toggled = tab.zoomed || !tab.is_folded(area) || !self.masks.is_empty();
            let is_on = self.switch.map_or(toggled, |switch| switch == Switch::On);
            if is_on && tab.layout.panes().len() == 1 {
                return Err(Error::Failed(
                    "this tab has one pane, so there is nothing to fold".into(),
                ));
            }
            let was_folded = tab.is_folded(area);
            (tab.zoomed, tab.wants_fold) =
                (false, if is_on == was_folded { tab.wants_fold } else { Some(is_on) });
            for mask in self.masks {
                if mask.is_empty() { tab.masks.clear() } else { tab.masks.push(mask) }
            }
            Ok(())
        })
    }
}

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
