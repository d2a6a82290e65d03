use serde::{Deserialize, Serialize};
use textwrap::core::display_width;

use super::Context;
use crate::phrase::count;
use crate::{Error, State};

#[derive(Clone, Copy, clap::Args, Serialize, Deserialize)]
pub(super) struct Format {
    /// Print a JSON array
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Serialize)]
struct WorkspaceRow<'a> {
    name: &'a str,
    tabs: usize,
    panes: usize,
    clients: usize,
}

#[derive(Serialize)]
struct PaneRow<'a> {
    id: String,
    workspace: &'a str,
    tab: usize,
    host: Option<&'a str>,
    state: State,
    focused: bool,
    broadcast: bool,
    columns: u16,
    rows: u16,
    activity: Option<String>,
    log: Option<String>,
    log_error: Option<String>,
    #[serde(skip)]
    label: &'a str,
}

pub(super) fn workspaces(format: Format, context: &mut Context) -> Result<(), Error> {
    let registry = context.mux.lock();
    let rows = registry.workspaces.iter().map(|(id, workspace)| WorkspaceRow {
        name: &workspace.name,
        tabs: workspace.tabs.len(),
        panes: workspace.tabs.iter().map(|tab| tab.layout.panes().len()).sum(),
        clients: registry.clients_of(*id).count(),
    });
    context.reply.output = format.render(rows.collect(), |row| {
        let clients =
            if row.clients == 0 { "detached".into() } else { count(row.clients, "client") };
        [format!("{}:", row.name), count(row.tabs, "tab"), count(row.panes, "pane"), clients]
    });
    Ok(())
}

pub(super) fn panes(format: Format, context: &mut Context) -> Result<(), Error> {
    let registry = context.mux.lock();
    let mut rows = Vec::new();
    for workspace in registry.workspaces.values() {
        for (index, tab) in workspace.tabs.iter().enumerate() {
            rows.extend(tab.layout.panes().into_iter().map(|id| {
                let pane = &registry.panes[&id];
                let (size, log) = (pane.session.size(), pane.session.logging());
                PaneRow {
                    id: id.to_string(),
                    workspace: &workspace.name,
                    tab: index,
                    host: pane.session.host(),
                    state: pane.session.state(),
                    focused: index == workspace.current && id == tab.focus,
                    broadcast: tab.broadcast && pane.member,
                    columns: size.columns,
                    rows: size.rows,
                    activity: pane.session.activity(),
                    log: log.as_ref().map(|log| log.path.display().to_string()),
                    log_error: log.and_then(|log| log.trouble),
                    label: pane.session.label(),
                }
            }));
        }
    }
    context.reply.output = format.render(rows, |row| {
        let marks = [
            row.focused.then_some("focused"),
            row.broadcast.then_some("broadcast"),
            row.log
                .as_ref()
                .map(|_| if row.log_error.is_some() { "log failing" } else { "logged" }),
            row.activity.as_deref(),
        ];
        [
            row.id.clone(),
            format!("{}:{}", row.workspace, row.tab),
            row.label.into(),
            row.state.to_string(),
            format!("{}x{}", row.columns, row.rows),
            marks.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    });
    Ok(())
}

impl Format {
    fn render<R: Serialize, const N: usize>(
        self,
        rows: Vec<R>,
        cells: impl Fn(&R) -> [String; N],
    ) -> String {
        if self.json {
            return serde_json::to_string(&rows).expect("rows are plain data") + "\n";
        }
        let rows: Vec<_> = rows.iter().map(cells).collect();
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0)
        });
        let pad = |(cell, width): (&String, usize)| {
            cell.clone() + &" ".repeat(width + 2 - display_width(cell))
        };
        let line = |row: &[String; N]| {
            row.iter().zip(widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
        };
        rows.iter().map(line).collect()
    }
}
