//! Reading what the menu offers: the config, the saved workspaces and the running ones.

use anyhow::Result;
use sessmux_core::Caller;
use sessmux_inventory::{Bookmarks, fold_names};

use super::menu::{self, Action, Item, divided};
use crate::client::{self, Pane};

/// This blocks. What cannot be read is a line of the menu, and the rest still works.
pub(super) fn survey(caller: &Caller) -> Vec<Item> {
    let mut items = match caller.load_catalog() {
        Ok(catalog) => {
            let favourites = Bookmarks::read(&catalog).favourites;
            menu::hosts(catalog.entries(), |name| favourites.contains(name))
        }
        Err(error) => vec![Item::Note(error.to_string())],
    };
    items.push(Item::Separator);
    let running = running(caller).unwrap_or_default();
    // One that is open cannot be opened again under its name.
    let open = |(name, _): (String, _)| match running.iter().any(|(own, _)| *own == name) {
        true => Item::Action(name.clone(), Action::Attach(name)),
        false => Item::Action(name.clone(), Action::Open(name)),
    };
    let saved = match caller.shelf().list() {
        Ok(all) => all.into_iter().map(open).collect(),
        Err(error) => vec![Item::Note(error.to_string())],
    };
    let attach = |(name, label)| Item::Action(label, Action::Attach(name));
    let running = Vec::from_iter(running.into_iter().map(attach));
    for (label, workspaces) in [("Running workspaces", running), ("Saved workspaces", saved)] {
        if !workspaces.is_empty() {
            items.push(Item::Menu(label.into(), divided(workspaces)));
        }
    }
    items.extend([
        Item::Action("Search hosts…".into(), Action::Pick),
        Item::Action("Local shell".into(), Action::Shell),
        Item::Separator,
        Item::Action("Quit the tray".into(), Action::Quit),
    ]);
    items
}

/// The name and label of each. It starts no server.
fn running(caller: &Caller) -> Result<Vec<(String, String)>> {
    let panes = tokio::runtime::Handle::current().block_on(client::panes(caller))?;
    let item = |panes: &[Pane]| {
        let name = &panes[0].workspace;
        let label = match &*fold_names(panes.iter().filter_map(|pane| pane.host.as_deref())) {
            "" => name.clone(),
            hosts => format!("{name}: {hosts}"),
        };
        (name.clone(), label)
    };
    Ok(panes.chunk_by(|a, b| a.workspace == b.workspace).map(item).collect())
}
